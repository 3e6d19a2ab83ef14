import { type Box, wholeBox } from '../image/box';
import type { Picture } from '../image/picture';
import type { Detail, View, VisionModel } from '../models/seam';

const REMEMBERED_VIEWS = 32;

export type Redraw = (picture: Picture) => Picture;

interface Encoded {
  view: View;
  encodeMs: number;
}

/** A picture, and the views of it that a model has encoded. It can outlive a question. */
export class Scene {
  private readonly encoded = new Map<string, Encoded>();
  private readonly redrawings = new Map<Redraw, Scene>();

  constructor(readonly picture: Picture) {}

  get bounds(): Box {
    return wholeBox(this.picture);
  }

  redrawn(redraw: Redraw): Scene {
    const scene = this.redrawings.get(redraw) ?? new Scene(redraw(this.picture));
    this.redrawings.set(redraw, scene);
    return scene;
  }

  /** A scene serves one model: a process loads no other. */
  async encode(
    model: VisionModel,
    box: Box,
    detail: Detail,
    stop: AbortSignal,
  ): Promise<Encoded & { isReused: boolean }> {
    const key = `${box.join()} ${detail}`;
    const started = performance.now();
    const encoded = this.encoded.get(key) ?? {
      view: await model.see(this.picture, box, detail, stop),
      encodeMs: performance.now() - started,
    };
    const isReused = this.encoded.delete(key);
    this.encoded.set(key, encoded);
    for (const oldest of [...this.encoded.keys()].slice(0, -REMEMBERED_VIEWS)) this.encoded.delete(oldest);
    return { ...encoded, isReused };
  }
}
