import { releaseBytes, type ReleaseFile } from '../hub/release';
import type { ModelType } from './model-type';
import { SMOLVLM_256M_FILES, SMOLVLM_500M_FILES } from './smolvlm-files';

export interface Budget {
  /** How many cells a look of the paper's method takes. */
  patchCount: number;
  /** The most visual tokens in the overview of one image. */
  tokenBudget: number;
}

export interface CatalogueEntry extends Budget {
  id: string;
  type: ModelType;
  revision: string;
  licence: string;
  /** Of the download. */
  bytes: number;
  /** Left out, the hub's listing gives them. */
  files?: ReleaseFile[];
  /** It has been run with its published weights. The others are only checked against transformers, with random ones. */
  realWeights?: true;
  gated?: true;
}

const APACHE = 'Apache-2.0';
const smolVlm = (files: ReleaseFile[]) =>
  ({
    type: 'idefics3',
    licence: APACHE,
    patchCount: 4,
    tokenBudget: 256,
    realWeights: true,
    files,
    bytes: releaseBytes({ files }),
  }) as const;
const qwen2 = { type: 'qwen2_vl', licence: APACHE, patchCount: 16, tokenBudget: 1024 } as const;
const qwen3 = { ...qwen2, type: 'qwen3_vl' } as const;

export const CATALOGUE: CatalogueEntry[] = [
  {
    ...smolVlm(SMOLVLM_500M_FILES),
    id: 'HuggingFaceTB/SmolVLM-500M-Instruct',
    revision: '753c1752602b5e739af7a7fa6947a635051897a3',
  },
  {
    ...smolVlm(SMOLVLM_256M_FILES),
    id: 'HuggingFaceTB/SmolVLM-256M-Instruct',
    revision: 'd039ab0d4b9311b617e8ffec1d06c8464364aeb3',
  },
  { ...qwen3, id: 'Qwen/Qwen3-VL-2B-Instruct', bytes: 4.26e9, revision: '89644892e4d85e24eaac8bacfd4f463576704203' },
  { ...qwen3, id: 'Qwen/Qwen3-VL-4B-Instruct', bytes: 8.88e9, revision: 'ebb281ec70b05090aa6165b016eac8ec08e71b17' },
  { ...qwen3, id: 'Qwen/Qwen3-VL-8B-Instruct', bytes: 17.53e9, revision: '0c351dd01ed87e9c1b53cbc748cba10e6187ff3b' },
  { ...qwen2, id: 'Qwen/Qwen2-VL-2B-Instruct', bytes: 4.42e9, revision: '895c3a49bc3fa70a340399125c650a463535e71c' },
  { ...qwen2, id: 'Qwen/Qwen2-VL-7B-Instruct', bytes: 16.58e9, revision: 'eed13092ef92e448dd6875b2a00151bd3f7db0ac' },
  {
    id: 'facebook/chameleon-7b',
    type: 'chameleon',
    revision: 'main',
    licence: 'Chameleon Research License',
    gated: true,
    bytes: 14.1e9,
    patchCount: 64,
    tokenBudget: 1024,
  },
];

/** A fine-tune or a folder takes that of its family's first model. */
export function budgetOf(type: ModelType, entry?: CatalogueEntry): Budget {
  const { patchCount, tokenBudget } = entry ?? CATALOGUE.filter((known) => known.type === type)[0];
  return { patchCount, tokenBudget };
}
