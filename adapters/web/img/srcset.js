// A decoded picture stands in for its file as a candidate in `srcset`. So `src` stays as the page wrote it, and the
// browser still chooses among sizes. The candidate's fragment says what it replaced, which holds for a cloned image too.

const CANDIDATE = /([^\s,](?:\S*[^\s,])?)(\s+[^,]*)?/g;
const WIDTH = /\s\d+w\s*(?:,|$)/; // with such a candidate, browsers ignore `src`
const STAND_IN = /^blob:[^#]*#nncodec-(src|srcset)=(.*)$/;

/** @typedef {HTMLImageElement | HTMLSourceElement} Holder */

/** @param {HTMLImageElement} image */
export const sourcesOf = ({ parentElement }) =>
  parentElement instanceof HTMLPictureElement ? [...parentElement.querySelectorAll("source")] : [];

/** @param {HTMLImageElement} image */
const holdersOf = (image) => [...sourcesOf(image), image];

/**
 * Whether anything changed.
 * @param {Holder} holder
 * @param {(url: string) => string} replace Gives "" to drop the candidate.
 */
function rewrite(holder, replace, added = "") {
  const candidates = [...holder.srcset.matchAll(CANDIDATE)].map(([, url, size = ""]) => ({
    url,
    size,
    now: replace(url),
  }));
  if (!added && candidates.every(({ url, now }) => url === now)) return false;
  const text = [...candidates.map(({ now, size }) => now && now + size), added].filter(Boolean).join(", ");
  if (text) holder.srcset = text;
  else holder.removeAttribute("srcset");
  return true;
}

/**
 * @param {HTMLImageElement} image
 * @param {string} url
 * @param {string} blobUrl
 * @param {string} [earlier] The one that stands in for the same file now.
 * @param {string} [base] The page's address when the image was asked for, which `pushState` may have changed since.
 */
export function standIn(image, url, blobUrl, earlier, base = image.baseURI) {
  if (earlier) {
    for (const holder of holdersOf(image)) rewrite(holder, (written) => written.replace(earlier, blobUrl));
    return;
  }
  const isUrl = (/** @type {string} */ written) =>
    [base, image.baseURI].some((at) => URL.canParse(written, at) && withoutFragment(new URL(written, at).href) === url);
  const replace = (/** @type {string} */ written) => (isUrl(written) ? blobUrl + fragment("srcset", written) : written);
  const src = srcOf(image);
  const added = isUrl(src) && !WIDTH.test(image.srcset) ? blobUrl + fragment("src", src) : "";
  for (const holder of holdersOf(image)) rewrite(holder, replace, holder === image ? added : "");
}

/**
 * Put back what the page wrote. Whether there was a stand-in.
 * @param {HTMLImageElement} image
 */
export function restore(image) {
  const original = (/** @type {string} */ url) => {
    const replaced = STAND_IN.exec(url);
    if (!replaced) return url;
    return replaced[1] === "src" ? "" : decodeURIComponent(replaced[2]);
  };
  return holdersOf(image)
    .map((holder) => rewrite(holder, original))
    .includes(true);
}

/**
 * @param {HTMLImageElement} image
 * @param {string} url
 */
export const isStandIn = (image, url) => holdersOf(image).some(({ srcset }) => srcset.includes(`${url}#nncodec-`));

/**
 * Whether `src` has changed since its stand-in was made, as it can unseen while the image is in no document.
 * @param {HTMLImageElement} image
 */
export const isStale = (image) =>
  image.srcset.includes(fragment("src", "")) && !image.srcset.endsWith(fragment("src", srcOf(image)));

/** @param {HTMLImageElement} image */
const srcOf = (image) => image.getAttribute("src") ?? "";

/**
 * @param {"src" | "srcset"} attribute
 * @param {string} url
 */
const fragment = (attribute, url) => `#nncodec-${attribute}=${encodeURIComponent(url)}`;

/** @param {string} url */
export const withoutFragment = (url) => url.split("#", 1)[0];
