import { posix } from 'node:path';
import * as vscode from 'vscode';
import { InputError } from '../errors';
import type { ImageFile } from '../image/file';
import { checkImageFile } from '../image/limits';
import type { ImageSource } from '../panel/album';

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

/** The Explorer passes the clicked file and its selection. The picture's own menu and the Command Palette mean the active tab. */
export async function imagesMeantBy(clicked: unknown, selected: unknown): Promise<vscode.Uri[]> {
  const selection = Array.isArray(selected) ? selected.filter((item) => item instanceof vscode.Uri) : [];
  if (selection.length > 0) return selection;
  if (clicked instanceof vscode.Uri) return [clicked];
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const uri = input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputText ? input.uri : undefined;
  return uri && IMAGE_EXTENSIONS.includes(posix.extname(uri.path).slice(1).toLowerCase()) ? [uri] : chooseImages();
}

export async function chooseImages(): Promise<vscode.Uri[]> {
  const filters = { Images: IMAGE_EXTENSIONS.flatMap((extension) => [extension, extension.toUpperCase()]) };
  return (await vscode.window.showOpenDialog({ title: 'Ask About Images', filters, canSelectMany: true })) ?? [];
}

export const sourceOf =
  (uri: vscode.Uri): ImageSource =>
  () =>
    readImage(uri);

export async function readImage(uri: vscode.Uri): Promise<ImageFile> {
  const name = posix.basename(uri.path);
  try {
    const { type, size } = await vscode.workspace.fs.stat(uri);
    checkImageFile(name, { isFolder: (type & vscode.FileType.Directory) !== 0, size });
    return { name, bytes: await vscode.workspace.fs.readFile(uri) };
  } catch (error) {
    if (!(error instanceof vscode.FileSystemError)) throw error;
    const cause = error.code === 'FileNotFound' ? 'is not there' : `cannot be read (${error.code})`;
    throw new InputError(`${name} ${cause}. Check the path, or choose another image.`);
  }
}
