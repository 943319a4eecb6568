// @ts-check
// Which files of a drop go to the server.

const MOST_ENTRIES = 20_000; // Somebody will drop a whole disk.
const MOST_NAMES = 5_000;

/**
 * Every file that was dropped by itself, and the music files in every folder.
 * @param {DataTransfer} transfer
 * @param {string[]} suffixes
 * @returns {Promise<File[]>}
 */
export async function droppedFiles(transfer, suffixes) {
  // The items are gone after the first await.
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files = items.flatMap(({ entry, file }) => (file && !entry?.isDirectory ? [file] : []));
  /** @type {any[]} */
  const entries = items.flatMap(({ entry }) => (entry?.isDirectory ? [entry] : []));
  for (const entry of entries) {
    if (entry.isDirectory) {
      const reader = entry.createReader();
      let batch;
      while (entries.length < MOST_ENTRIES && (batch = await new Promise((done) => reader.readEntries(done, () => done([])))).length) {
        entries.push(...batch.filter(({ name }) => !name.startsWith(".")).sort((one, other) => one.name.localeCompare(other.name)));
      }
    } else if (suffixes.some((suffix) => entry.name.toLowerCase().endsWith(suffix))) {
      files.push(...(await new Promise((done) => entry.file((file) => done([file]), () => done([])))));
    }
  }
  return files;
}

/**
 * The server turns an oversized request away whole, so what is past its limits is held back and only named.
 * @param {File[]} files
 */
export function sortOut(files, mostFiles, mostBytes) {
  const sorted = { sent: /** @type {File[]} */ ([]), tooMany: /** @type {string[]} */ ([]), tooLarge: /** @type {string[]} */ ([]) };
  let room = mostBytes;
  for (const file of files.slice(0, MOST_NAMES)) {
    if (sorted.sent.length === mostFiles) sorted.tooMany.push(file.name);
    else if (file.size > room) sorted.tooLarge.push(file.name);
    else {
      sorted.sent.push(file);
      room -= file.size;
    }
  }
  return sorted;
}
