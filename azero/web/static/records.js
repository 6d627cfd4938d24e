// Saving and loading. The browser reads and writes the files; the server sees only their bytes.

export function saveRecord({ saved, file }) {
  const href = URL.createObjectURL(new Blob([saved.current.record], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A file's bytes in Base64, because an SGF file says for itself how it is encoded. */
export function readRecord(file, mostBytes) {
  return new Promise((resolve, reject) => {
    if (file.size > mostBytes) throw new Error(`the record is over the limit of ${mostBytes >> 20} MB`);
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`cannot read ${file.name}`));
    reader.readAsDataURL(file);
  });
}
