import { realpath } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { z } from 'zod';
import { InputError } from '../errors';
import type { Engines } from '../panel/engines';
import { noticesOf } from '../trace';
import { currentSettings } from './configuration';
import { confirm, confirmDownload, signalOf } from './dialogs';
import { readImage } from './images';

/** The manifest declares the same. A caller's input is not always checked against it. */
const inputSchema = z.object({
  path: z.string().min(1),
  question: z.string(),
  region: z.tuple([z.number(), z.number(), z.number(), z.number()]).nullish(),
});

/** Lets an agent, or any extension, ask about an image. */
export function registerTool(engines: Engines): vscode.Disposable {
  return vscode.lm.registerTool<unknown>('icot_askAboutImage', {
    prepareInvocation: () => ({ invocationMessage: 'Looking at the image' }),
    async invoke({ input }, token) {
      const { data } = inputSchema.safeParse(input);
      if (!data) throw new InputError('Give a path, a question and, optionally, a region [left, top, right, bottom].');
      const images = [await readImage(await permitted(await locate(data.path)))];
      const question = {
        text: data.question,
        images,
        region: data.region ? { image: 0, box: data.region } : undefined,
      };
      const listener = { stop: signalOf(token), beforeDownload: confirmDownload };
      const trace = await engines.withModel((engine) => engine.ask(question, currentSettings(), listener));
      const { version, answer, finish, model } = trace;
      const steps = trace.steps.map(({ text, regions }) => ({ text, regions }));
      const result = { version, answer, steps, images: trace.images, finish, notices: noticesOf(trace), model };
      return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(result))]);
    },
  });
}

/** A relative path is sought in each of the workspace's folders. */
async function locate(path: string): Promise<vscode.Uri> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
  // Joining nothing resolves any "..".
  if (/^[a-z][\w+.-]+:\//i.test(path)) return vscode.Uri.joinPath(vscode.Uri.parse(path), '');
  if (isAbsolute(path)) return vscode.Uri.joinPath(vscode.Uri.file(path), '');
  if (folders.length === 0) throw new InputError('No folder is open, so give an absolute path.');
  const candidates = folders.map((folder) => vscode.Uri.joinPath(folder, path.replaceAll(sep, '/')));
  const found = await Promise.allSettled(candidates.map(async (uri) => vscode.workspace.fs.stat(uri)));
  return candidates.find((_, index) => found[index].status === 'fulfilled') ?? candidates[0];
}

/** The question is ours and not the chat's, whose confirmations can be set to approve everything. */
async function permitted(uri: vscode.Uri): Promise<vscode.Uri> {
  const real = await withoutLinks(uri);
  const folders = await Promise.all((vscode.workspace.workspaceFolders ?? []).map(({ uri }) => withoutLinks(uri)));
  if (folders.some((folder) => holds(folder, real))) return uri;
  const place = real.scheme === 'file' ? real.fsPath : real.toString(true);
  if (await confirm('Let a tool ask ICoT about an image outside the workspace?', place, 'Allow')) return uri;
  throw new InputError('That file is outside the workspace, and the user did not allow reading it.');
}

/** A file that is not there is judged by its folder. */
async function withoutLinks(uri: vscode.Uri): Promise<vscode.Uri> {
  if (uri.scheme !== 'file') return uri;
  const parent = vscode.Uri.joinPath(uri, '..');
  return realpath(uri.fsPath).then(
    (path) => vscode.Uri.file(path),
    () => (parent.path === uri.path ? uri : withoutLinks(parent)),
  );
}

function holds(folder: vscode.Uri, file: vscode.Uri): boolean {
  const path = relative(folder.fsPath, file.fsPath);
  const isAlike = folder.scheme === file.scheme && folder.authority === file.authority;
  return isAlike && path.split(sep)[0] !== '..' && !isAbsolute(path);
}
