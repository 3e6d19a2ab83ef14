import { InputError, messageOf } from '../../src/errors';
import { checkImageFile } from '../../src/image/limits';
import { send } from './host';
import { state } from './state';

/** The Explorer puts all of a selection under the first type, and only one file under the standard one. */
const URI_LISTS = ['application/vnd.code.uri-list', 'text/uri-list'];

async function addFiles(files: File[], nameOf = (file: File) => file.name): Promise<void> {
  const read = async (file: File) => {
    checkImageFile(file.name, { isFolder: false, size: file.size });
    const bytes = await file.arrayBuffer().catch(() => {
      throw new InputError(`${file.name} is a folder, or cannot be read. Choose an image file.`);
    });
    return { name: nameOf(file), bytes: new Uint8Array(bytes) };
  };
  try {
    send({ type: 'addFiles', files: await Promise.all(files.map(read)) });
  } catch (error) {
    send({ type: 'refuse', reason: messageOf(error) });
  }
}

/** Takes in pasted and dropped images. */
export function watchIntake(): void {
  document.addEventListener('paste', (event) => {
    const files = [...(event.clipboardData?.files ?? [])];
    // A spreadsheet or a word processor copies a picture of the text beside the text.
    const isText = event.clipboardData?.types.includes('text/html') && event.clipboardData.getData('text/plain');
    if (files.length === 0 || isText) return;
    event.preventDefault();
    // Browsers give every screenshot this one name.
    const pasted = `Pasted image ${state.conversation.images.length + 1}.png`;
    void addFiles(files, ({ name }) => (name === 'image.png' ? pasted : name));
  });

  const holdsImages = ({ dataTransfer }: DragEvent) =>
    dataTransfer?.types.some((type) => type === 'Files' || URI_LISTS.includes(type)) ?? false;
  for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const) {
    document.addEventListener(type, (event) => {
      if (!holdsImages(event)) return;
      event.preventDefault();
      // Otherwise VS Code takes the drag over, to open the file.
      event.stopPropagation();
      document.body.classList.toggle('dropping', type === 'dragover');
    });
  }
  document.addEventListener('drop', ({ dataTransfer }) => {
    const list = URI_LISTS.map((type) => dataTransfer?.getData(type)).find(Boolean) ?? '';
    const uris = list.split(/\r?\n/).filter((line) => line && !line.startsWith('#'));
    if (dataTransfer?.files.length) void addFiles([...dataTransfer.files]);
    else if (uris.length > 0) send({ type: 'addUris', uris });
  });
}
