import type { Grid } from '../../image/box';
import type { Value } from '../../onnx/graph';
import { floats, int32s, type Tensors } from '../../onnx/runtime';
import type { PatchPlace } from '../qwen2-vl/patches';
import type { Scope } from '../scope';

const CORNERS = [0, 1, 2, 3];

/** Positions were learnt on one square grid, which is stretched over the picture: each patch blends its four nearest. */
export function addPositions(x: Value, table: Scope): Value {
  return CORNERS.reduce((sum, corner) => {
    const indices = x.graph.input(`corners.${corner}`, 'int32', ['tokens']);
    const shares = x.graph.input(`shares.${corner}`, 'float32', ['tokens', 1]);
    return sum.add(table.weight('weight').op('Gather', [indices]).mul(shares));
  }, x);
}

/** What `addPositions` takes, for a learnt grid of this side. */
export const positionInputs =
  (side: number) =>
  (places: PatchPlace[], { rows, columns }: Grid): Tensors => {
    const neighbour = (place: number, count: number, isNext: boolean) => {
      const exact = (place * (side - 1)) / Math.max(count - 1, 1);
      const below = Math.floor(exact);
      return isNext
        ? { at: Math.min(below + 1, side - 1), share: exact - below }
        : { at: below, share: 1 - exact + below };
    };
    const inputs: Tensors = {};
    for (const corner of CORNERS) {
      const pairs = places.map(([row, column]) => [
        neighbour(row, rows, corner >= 2),
        neighbour(column, columns, corner % 2 === 1),
      ]);
      inputs[`corners.${corner}`] = int32s(pairs.map(([y, x]) => y.at * side + x.at));
      inputs[`shares.${corner}`] = floats(
        Float32Array.from(pairs, ([y, x]) => y.share * x.share),
        [places.length, 1],
      );
    }
    return inputs;
  };
