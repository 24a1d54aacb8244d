// Makes one call through the Node package, and prints its envelope.
import { Toolbox } from "../../branchme-napi/dist/index.js";

const [tool, args] = process.argv.slice(2);
const toolbox = new Toolbox({ cwd: process.cwd() });
process.stdout.write(JSON.stringify(await toolbox.call(tool, JSON.parse(args))));
