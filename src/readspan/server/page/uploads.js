// The user's own files: gather them from a drop, and choose those that one request can carry.

const CLUTTER = /^(\.|~\$|Thumbs\.db|desktop\.ini|__MACOSX)/;

// By name: { size, content } in base64, or { problem }.
export const ownFiles = new Map();

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
// Base64 takes four bytes for three.
const room = (limits) => 0.74 * limits.most_bytes;

async function* walk(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((done) => entry.file(done, () => done(null)))];
    return;
  }
  const reader = entry.createReader();
  const more = () => new Promise((done) => reader.readEntries(done, () => done([])));
  for (let entries = await more(); entries.length; entries = await more()) {
    for (const inner of entries) if (!CLUTTER.test(inner.name)) yield* walk(inner);
  }
}

// Give [name, file] pairs. The items must be taken before the drop's event has ended.
export async function dropped({ items }) {
  const taken = [...items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = [];
  for (const [entry, file] of taken) {
    if (entry?.isDirectory) for await (const each of walk(entry)) files.push(each);
    else if (file) files.push([file.name, file]);
  }
  return files;
}

function read(file, limits) {
  const unopened = { problem: "cannot be opened" };
  if (!file) return unopened;
  if (/^(audio|video)\//.test(file.type)) return { problem: "a recording, not a document" };
  if (file.size > room(limits)) {
    const sizes = `it is ${megabytes(file.size)}, and the limit is ${megabytes(room(limits))}`;
    return { problem: `too large: ${sizes}. Use readspan ask` };
  }
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done({ size: file.size, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => done(unopened);
    reader.readAsDataURL(file);
  });
}

// Two files of one name are both kept, unless they are the same.
export async function addFiles(files, limits) {
  for (const [ownName, file] of files) {
    const own = await read(file, limits);
    let name = ownName;
    for (let n = 2; ownFiles.has(name) && ownFiles.get(name).content !== own.content; n++) {
      name = ownName.replace(/(\.[^./]*)?$/, ` (${n})$1`);
    }
    ownFiles.set(name, own);
  }
}

// Give the files to send, and by name why each of the others is left. The smallest go first.
export function packed(limits) {
  const problems = new Map();
  const bySize = [...ownFiles].sort(([, a], [, b]) => (a.size ?? 0) - (b.size ?? 0));
  let [count, size] = [0, 0];
  for (const [name, own] of bySize) {
    const left = (limit) => problems.set(name, `left out: this page reads ${limit} at a time`);
    if (own.problem) problems.set(name, own.problem);
    else if (++count > limits.most_files) left(`${limits.most_files} files`);
    else if ((size += own.size + 2 * name.length + 30) > room(limits)) left(megabytes(room(limits)));
  }
  const sent = [...ownFiles].filter(([name]) => !problems.has(name));
  return { files: sent.map(([name, { content }]) => ({ name, content })), problems };
}
