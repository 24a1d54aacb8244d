// Serves Vercel's GitHub emulator on loopback, prints its URL, and ends when its input does.
// It has `acme/widgets`, with the label `bug` and a branch `feature/x` one commit ahead of `main`.

import { text } from "node:stream/consumers";
import { createEmulator } from "emulate";

const token = process.env.GITHUB_TOKEN;
const emulator = await createEmulator({
  service: "github",
  hostname: "127.0.0.1",
  port: 0,
  seed: {
    tokens: { [token]: { login: "acme", scopes: ["repo"] } },
    github: {
      users: [{ login: "acme" }],
      repos: [{ owner: "acme", name: "widgets", auto_init: true }],
    },
  },
});
const url = `http://127.0.0.1:${new URL(emulator.url).port}`;

async function api(path, body) {
  const response = await fetch(`${url}/repos/acme/widgets/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response.json();
}

const main = (await api("git/ref/heads/main")).object.sha;
const blob = await api("git/blobs", { content: "x\n" });
const tree = await api("git/trees", {
  tree: [{ path: "x.txt", mode: "100644", type: "blob", sha: blob.sha }],
});
const { sha } = await api("git/commits", { message: "Add x", tree: tree.sha, parents: [main] });
await api("git/refs", { ref: "refs/heads/feature/x", sha });
await api("labels", { name: "bug", color: "ff0000" });
// More than one page of them.
for (let job = 0; job < 101; job++) {
  const result = { status: "completed", conclusion: "success" };
  await api("check-runs", { name: `job ${job}`, head_sha: sha, ...result });
}

console.log(url);
await text(process.stdin);
await emulator.close();
