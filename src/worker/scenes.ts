import { createHash } from 'node:crypto';
import { decodeImage } from '../image/decode';
import type { ImageFile } from '../image/file';
import { Scene } from '../reasoning/scene';

const REMEMBERED_PIXELS = 16e6;
const REMEMBERED_SCENES = 4;

/** Decoded images with their encodings. They are known by content, since a file may change under its name. */
export class Scenes {
  /** The most recently used is last. */
  private readonly byHash = new Map<string, Scene>();

  /** These stay, however many they are. Others stay as far as there is room. */
  async open(images: ImageFile[]): Promise<Scene[]> {
    const scenes: Scene[] = [];
    for (const image of images) {
      const hash = createHash('sha256').update(image.bytes).digest('hex');
      const scene = this.byHash.get(hash) ?? new Scene(await decodeImage(image));
      this.byHash.delete(hash);
      this.byHash.set(hash, scene);
      scenes.push(scene);
    }
    let pixels = 0;
    for (const [hash, scene] of [...this.byHash].reverse()) {
      // A small picture's encodings weigh as much as a large one's.
      pixels += Math.max(scene.picture.width * scene.picture.height, REMEMBERED_PIXELS / REMEMBERED_SCENES);
      if (pixels > REMEMBERED_PIXELS && !scenes.includes(scene)) this.byHash.delete(hash);
    }
    return scenes;
  }
}
