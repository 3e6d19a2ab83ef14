import { answer } from '../conclusion';
import { assistant, user } from '../inquiry';
import type { Method } from '../method';

export const direct: Method = {
  run: (inquiry) => answer(inquiry, [], inquiry.overviews),
  demonstrate: (example) => [user(...example.overviews, example.question), assistant(example.answer)],
};
