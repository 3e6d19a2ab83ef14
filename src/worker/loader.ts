import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../errors';
import type { ModelLocation } from '../models/store';
import type { Device } from '../onnx/runtime';
import type { OnProgress } from '../progress';
import type { Settings } from '../settings';
import { Child } from './child';
import { automaticDevice, type PickedDevice } from './device-choice';

export interface LoadListener {
  stop: AbortSignal;
  onProgress?: OnProgress;
  /** Says which device was picked, and why. */
  onDevice?: (message: string) => void;
}

export interface Loaded {
  name: string;
  device: Device;
  /** What to tell the person with each answer. */
  warnings: string[];
}

/** Keeps one child process, with the wanted model in it. Changing the model takes a new process. */
export class Loader {
  private current: Child | undefined;
  private holding: { child: Child; key: string; loaded: Loaded } | undefined;
  private automatic: (PickedDevice & { warning?: string }) | undefined;

  constructor(private readonly workerScript: string) {}

  get child(): Child {
    if (!this.current?.isAlive) this.current = new Child(this.workerScript);
    return this.current;
  }

  get loaded(): Loaded | undefined {
    return this.holding?.child.isAlive ? this.holding.loaded : undefined;
  }

  unload(): void {
    this.current?.end();
  }

  /** From now on, `auto` means the CPU. */
  giveUpGpu(error: unknown): void {
    const warning = `The GPU failed, so the CPU is used. ${firstLineOf(error)}`;
    this.automatic = { device: 'cpu', why: 'the GPU failed', warning };
    this.unload();
  }

  async load(location: ModelLocation, settings: Settings, listener: LoadListener): Promise<Loaded> {
    const { stop, onProgress, onDevice } = listener;
    const { device: choice, precision } = settings;
    const key = [choice, precision, location.checkpoint].join(' ');
    if (this.loaded && this.holding?.key === key) return this.loaded;
    if (this.loaded) this.unload();

    onProgress?.({ phase: 'load' });
    const picked: typeof this.automatic =
      choice === 'auto' ? (this.automatic ??= await automaticDevice(this.workerScript, stop)) : undefined;
    const device = picked?.device ?? (choice as Device);
    const checkImage = join(dirname(this.workerScript), '..', 'media', 'self-check.png');
    const { child } = this;
    try {
      const { isLoaded, warning } = await child.call(
        'load',
        { location, device, precision, checkImage },
        stop,
        onProgress,
      );
      if (isLoaded) {
        const warnings = [picked?.warning, warning].filter((text) => text !== undefined);
        this.holding = { child, key, loaded: { name: location.name, device, warnings } };
        onDevice?.(`Running on the ${device.toUpperCase()}${picked ? `: ${picked.why}` : ''}.`);
        return this.holding.loaded;
      }
      child.end();
    } catch (error) {
      child.end();
      if (stop.aborted || error instanceof InputError) throw error;
      if (device === 'cpu' || choice === 'gpu') throw new Error(explain(error, location, device), { cause: error });
      this.giveUpGpu(error);
    }
    return this.load(location, settings, listener);
  }
}

const firstLineOf = (error: unknown): string => messageOf(error).split('\n')[0].slice(0, 240);

function explain(error: unknown, { name, converted }: ModelLocation, device: Device): string {
  const cause = firstLineOf(error);
  if (device === 'gpu') return `The GPU cannot be used: ${cause}\nSet the device to auto or cpu.`;
  if (/ENOSPC/.test(cause))
    return `The disk is too full to convert ${name}. Free some room in ${converted}, or move the store with ICOT_HOME.`;
  return `Cannot load ${name}: ${cause}`;
}
