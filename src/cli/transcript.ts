import { FINISH_NOTICES, headingOf, type Region, type Trace, type TraceEvent, UNSURE_NOTICE } from '../trace';
import { printable } from './terminal';

const INDENT = '   ';

/** Writes a trace as text while it streams. */
export class Transcript {
  private isEmpty = true;
  private isAnswering = false;
  private atStart = true;
  /** Held back until more text follows, so that no step ends in blank lines. */
  private spaces = '';

  constructor(private readonly write: (text: string) => void) {}

  add(trace: Trace, event: TraceEvent): void {
    switch (event.type) {
      case 'step': {
        const { regions, picture } = event.step;
        const heading = headingOf(trace.steps, trace.steps.length - 1);
        if (heading) this.startBlock(`${this.isEmpty ? '' : '\n'}${heading}`);
        const looked = regions.length > 0 ? `[looked at ${describeRegions(regions, trace)}]\n${INDENT}` : '';
        return this.startBlock(`${trace.steps.length}. ${looked}${picture ? '[an image: see --html]' : ''}`);
      }
      case 'text':
        return this.stream(event.text, INDENT);
      case 'answer':
        if (!this.isAnswering) this.startBlock(`${this.isEmpty ? '' : '\n'}Answer: `);
        this.isAnswering = true;
        return this.stream(event.text, '');
      case 'unsure':
        return this.startBlock(`(${UNSURE_NOTICE})`);
      case 'finish': {
        const notice = FINISH_NOTICES[event.finish];
        if (notice) this.startBlock(`(${notice})`);
        return this.write('\n');
      }
    }
  }

  private startBlock(label: string): void {
    this.write(printable(`${this.isEmpty ? '' : '\n'}${label}`));
    [this.isEmpty, this.atStart, this.spaces] = [false, true, ''];
  }

  private stream(piece: string, indent: string): void {
    const text = this.atStart ? piece.trimStart() : this.spaces + piece;
    const shown = text.trimEnd();
    this.spaces = text.slice(shown.length);
    this.atStart &&= !shown;
    this.write(printable(shown).replaceAll('\n', `\n${indent}`));
  }
}

function describeRegions(regions: Region[], { images }: Trace): string {
  return regions
    .map(({ image, box }) => `${images.length > 1 ? `${images[image].name} ` : ''}${box.join(',')}`)
    .join('; ');
}
