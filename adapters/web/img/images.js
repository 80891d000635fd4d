// Finding the images. The browser tries each one first, so lazy loading, `srcset` and <picture> work as ever, and we
// take over where it fails.

import { messageOf } from "../src/remote.js";
import { Choices } from "./choices.js";
import { acquire, release } from "./pictures.js";
import { isStale, isStandIn, restore, standIn, withoutFragment } from "./srcset.js";

// A blob's address tells nothing, but looking inside costs no request.
const OURS =
  /^(?:(?!data:)[^?]*\.(?:cpn|hpca)(?:\?|$)|data:(?:image\/x-(?:cpn|hpca)|application\/octet-stream)|blob:)/i;

/** @typedef {{ blobUrl?: string, hiding?: Animation, hasFailed?: boolean }} Use An image's use of one address. */

/** @type {WeakMap<HTMLImageElement, Map<string, Use>>} */
const uses = new WeakMap();
/** @type {WeakMap<HTMLImageElement, string>} */
const bases = new WeakMap();
/** @type {WeakMap<Node, ShadowRoot> | undefined} By their hosts. */
let shadows;
/** @type {MutationObserver | undefined} */
let observer;
const choices = new Choices(takeIfBroken);

/** @param {Document | ShadowRoot} root */
export function watch(root) {
  root.addEventListener("error", onError, true);
  if (root instanceof ShadowRoot) (shadows ??= new WeakMap()).set(root.host, root);
  observer ??= new MutationObserver(onMutations);
  observer.observe(root, { subtree: true, childList: true, attributeFilter: ["src", "srcset"] });
  imagesIn(root).forEach(adopt);
}

/**
 * @param {Node} node
 * @returns {HTMLImageElement[]}
 */
function imagesIn(node) {
  const below =
    "querySelectorAll" in node ? /** @type {ParentNode} */ (node).querySelectorAll(shadows ? "*" : "img") : [];
  return [node, ...below].flatMap((each) => {
    const root = shadows?.get(each);
    return root ? imagesIn(root) : each instanceof HTMLImageElement ? [each] : [];
  });
}

/** @param {Event} event */
function onError(event) {
  if (event.isTrusted && event.target instanceof HTMLImageElement && take(event.target))
    event.stopImmediatePropagation();
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  for (const { type, target, addedNodes, removedNodes } of records) {
    if (type === "attributes") {
      const changed = target instanceof HTMLSourceElement && target.parentNode ? target.parentNode : target;
      for (const image of imagesIn(changed)) {
        bases.set(image, image.baseURI);
        forget(image);
        unobserved(() => restore(image));
        choices.follow(image);
      }
    }
    for (const image of [...removedNodes].flatMap(imagesIn)) {
      if (image.isConnected) continue;
      forget(image);
      choices.drop(image);
    }
    [...addedNodes].flatMap(imagesIn).forEach(adopt);
  }
}

/** @param {() => void} change Of ours, which is not to be taken for the page's. */
function unobserved(change) {
  onMutations(observer?.takeRecords() ?? []);
  change();
  observer?.takeRecords();
}

/** @param {HTMLImageElement} image */
function adopt(image) {
  if (!bases.has(image)) bases.set(image, image.baseURI);
  if (isStale(image)) unobserved(() => restore(image));
  else takeIfBroken(image);
  choices.follow(image);
}

/** @param {HTMLImageElement} image */
function takeIfBroken(image) {
  if (image.isConnected && image.complete && !image.naturalWidth) take(image);
}

/**
 * Whether the browser's failure is ours to mend.
 * @param {HTMLImageElement} image
 */
function take(image) {
  const url = withoutFragment(image.currentSrc);
  const mine = uses.get(image) ?? /** @type {Map<string, Use>} */ (new Map());
  if (url && isStandIn(image, url)) {
    // The browser refuses a live one where the page's policy forbids blobs. Any other has been released.
    if ([...mine.values()].some(({ blobUrl }) => blobUrl === url)) return false;
    forget(image);
    unobserved(() => restore(image));
    return true;
  }
  if (!url || !(OURS.test(url) || image.hasAttribute("data-nncodec"))) return false;
  if (!mine.has(url)) {
    // An animation hides the broken icon without touching the page's styles.
    const use = { hiding: image.animate({ opacity: [0, 0] }, { fill: "forwards" }) };
    uses.set(image, mine.set(url, use));
    void show(image, url, use);
  }
  return !mine.get(url)?.hasFailed;
}

/**
 * @param {HTMLImageElement} image
 * @param {string} url
 * @param {Use} use
 */
async function show(image, url, use) {
  const isWanted = () => uses.get(image)?.get(url) === use;
  try {
    for (const made of acquire(image, url)) {
      const blobUrl = await made;
      unobserved(() => {
        if (!blobUrl || !isWanted()) return;
        standIn(image, url, blobUrl, use.blobUrl, bases.get(image));
        use.blobUrl = blobUrl;
      });
      use.hiding?.cancel();
    }
  } catch (error) {
    if (!isWanted()) return;
    use.hasFailed = true;
    use.hiding?.cancel();
    release(image, url);
    console.error("nncodec:", image, messageOf(error));
    image.dispatchEvent(new ErrorEvent("error", { message: messageOf(error), error }));
  }
}

/** @param {HTMLImageElement} image It keeps any picture that it has loaded. */
function forget(image) {
  for (const [url, { hiding }] of uses.get(image) ?? []) {
    hiding?.cancel();
    release(image, url);
  }
  uses.delete(image);
}
