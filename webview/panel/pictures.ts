import { allImages } from '../../src/panel/conversation';
import { pictureOf, renderPictureData } from '../picture';
import { byId } from './dom';
import { send } from './host';
import { state } from './state';

/** The element that holds each image's pixels. It is empty until the host has sent them. */
const holders = new Map<string, HTMLElement>();

export function fetchPictures(): void {
  const hashes = allImages(state.conversation).map(({ hash }) => hash);
  for (const [hash, holder] of holders) if (!hashes.includes(hash) && holders.delete(hash)) holder.remove();
  for (const hash of hashes.filter((hash) => !holders.has(hash))) {
    holders.set(hash, byId('pictures').appendChild(document.createElement('div')));
    send({ type: 'picture', hash });
  }
}

export function receivePicture(hash: string, url: string): void {
  const [image, holder] = [allImages(state.conversation).find((kept) => kept.hash === hash), holders.get(hash)];
  if (image && holder) holder.innerHTML = renderPictureData([{ ...pictureOf(image), url }]).source;
}
