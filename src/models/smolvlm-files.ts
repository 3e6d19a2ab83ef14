import type { ReleaseFile } from '../hub/release';

const COMMON: ReleaseFile[] = [
  {
    name: 'chat_template.json',
    bytes: 516,
    sha256: '12462caec000542ca1bb73cd0ba25aaf320d90335fc46731fa6a8355ea34bd26',
  },
  {
    name: 'preprocessor_config.json',
    bytes: 486,
    sha256: '6cb6e36d6fcb88ca1502c4a26750715dc3e7dedddc9a8f17b27d8d167d1457e7',
  },
  {
    name: 'tokenizer.json',
    bytes: 3548256,
    sha256: '5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a',
  },
  {
    name: 'tokenizer_config.json',
    bytes: 28336,
    sha256: '8a68fb58021bc3df79d70f3d5fa79d2e709083872be1f6965cc9bcd12f3ba66a',
  },
];

export const SMOLVLM_500M_FILES: ReleaseFile[] = [
  ...COMMON,
  { name: 'config.json', bytes: 7339, sha256: 'daacbbca6af3c34e50466c72aed2df4553a08084f6a0551d4ae420a241cb66c6' },
  {
    name: 'model.safetensors',
    bytes: 1015025832,
    sha256: 'd05b567eeaf534e83d375551f068ed57b5f52d37c657197f644af5ef9db091a2',
  },
];

export const SMOLVLM_256M_FILES: ReleaseFile[] = [
  ...COMMON,
  { name: 'config.json', bytes: 7353, sha256: 'b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52' },
  {
    name: 'model.safetensors',
    bytes: 513028808,
    sha256: '74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e',
  },
];
