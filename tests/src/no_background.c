// Each run of gt leaves more of them behind, and this library ends those as they load. All but one
// would contact Graphite. That one deletes old debug logs, of which a sandbox has none, and takes
// nearly as much CPU time as the run.

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The GNU loader gives a constructor the arguments of the program.
__attribute__((constructor)) static void end_background_process(int argc, char **argv) {
    if (argc >= 4 && !strcmp(argv[2], "background") &&
        (strcmp(argv[3], "cleanup-debug-logs") || !getenv("KEEP_GT_LOG_CLEANER"))) {
        _exit(0);
    }
}
