import { z } from 'zod';
import { DEFAULT_SETTINGS, type Settings } from '../settings';
import { STAGES } from '../trace';
import type { Conversation } from './conversation';

// The objects are loose, so that fields which a later release adds survive being opened and saved by this one.
const box = z.tuple([z.number(), z.number(), z.number(), z.number()]);
const size = z.looseObject({ width: z.number(), height: z.number() });
const region = z.looseObject({ image: z.int().nonnegative(), box });
const image = size.extend({ name: z.string(), hash: z.hash('sha256'), notice: z.string().optional() });

const step = z.looseObject({
  text: z.string(),
  regions: z.array(region),
  heat: z.array(region.extend({ rows: z.array(z.string()) })).optional(),
  stage: z.enum(STAGES).optional(),
  score: z.number().optional(),
  candidates: z.array(z.looseObject({ text: z.string(), score: z.number() })).optional(),
});

const trace = z.looseObject({
  version: z.literal(1),
  question: z.string(),
  method: z.string(),
  model: z.string(),
  device: z.enum(['cpu', 'gpu']),
  detail: z.enum(['auto', 'full']),
  images: z.array(size.extend({ name: z.string() })),
  steps: z.array(step),
  answer: z.string(),
  seenAt: z.array(size).optional(),
  notices: z.array(z.string()).optional(),
  timings: z.looseObject({ loadMs: z.number(), firstTokenMs: z.number(), totalMs: z.number(), reusedMs: z.number() }),
});

const attempt = z.looseObject({
  id: z.uuid(),
  state: z.enum(['open', 'done', 'cancelled', 'failed']),
  settings: z
    .looseObject({})
    .transform((stored): Settings => ({ ...DEFAULT_SETTINGS, ...stored }))
    .optional(),
  corrections: z.array(z.looseObject({ step: z.int(), region })),
  trace: trace.optional(),
  error: z.string().optional(),
});

const exchange = z
  .looseObject({
    id: z.uuid(),
    question: z.string(),
    images: z.array(image),
    region: region.optional(),
    attempts: z.array(attempt).min(1),
  })
  .refine(({ images, region, attempts }) => {
    const regions = attempts.flatMap(({ trace }) => trace?.steps.flatMap((step) => step.regions) ?? []);
    return regions.concat(region ?? []).every(({ image }) => image < images.length);
  });

export const conversationSchema: z.ZodType<Conversation> = z.looseObject({
  version: z.literal(1),
  id: z.uuid(),
  revision: z.int(),
  updatedAt: z.iso.datetime(),
  images: z.array(image),
  exchanges: z.array(exchange),
});
