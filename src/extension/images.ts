import { posix } from 'node:path';
import * as vscode from 'vscode';
import { InputError } from '../errors';
import { checkImageFile, type ImageFile } from '../image/file';

/** The manifest's menus list the same. */
const IMAGE_EXTENSIONS = [
  'png',
  'jpg',
  'jpe',
  'jpeg',
  'jfif',
  'webp',
  'gif',
  'avif',
  'bmp',
  'ico',
  'svg',
  'tif',
  'tiff',
];

/** A menu on a file passes its URI. The picture's own menu and the Command Palette mean the active tab. */
export async function imageMeantBy(argument: unknown): Promise<vscode.Uri | undefined> {
  if (argument instanceof vscode.Uri) return argument;
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri = input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputText ? input.uri : undefined;
  return uri && IMAGE_EXTENSIONS.includes(posix.extname(uri.path).slice(1).toLowerCase()) ? uri : await chooseImage();
}

export async function chooseImage(): Promise<vscode.Uri | undefined> {
  const filters = { Images: IMAGE_EXTENSIONS.flatMap((extension) => [extension, extension.toUpperCase()]) };
  return (await vscode.window.showOpenDialog({ title: 'Ask About an Image', filters }))?.[0];
}

export async function readImage(uri: vscode.Uri): Promise<ImageFile> {
  const name = posix.basename(uri.path);
  try {
    const { type, size } = await vscode.workspace.fs.stat(uri);
    checkImageFile(name, { isFolder: (type & vscode.FileType.Directory) !== 0, size });
    return { name, bytes: await vscode.workspace.fs.readFile(uri) };
  } catch (error) {
    if (!(error instanceof vscode.FileSystemError)) throw error;
    const cause = error.code === 'FileNotFound' ? 'is no longer there' : `cannot be read (${error.code})`;
    throw new InputError(`${name} ${cause}. Restore it, or choose another image.`);
  }
}
