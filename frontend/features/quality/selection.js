import { api } from "../../lib/api.js";
import { useAction } from "../../lib/resource.js";
import { useRef, useState } from "../../vendor/hooks.js";

/**
 * The chosen images, always by id, so that an action reaches exactly those that were counted.
 * They stay chosen from page to page, but not when the filter changes.
 * @param {string} idsPath Lists all that match the filter.
 * @param {{id: number}[]} onPage
 */
export function useSelection(idsPath, onPage) {
  const [state, setState] = useState({ idsPath, chosen: /** @type {Set<number>} */ (new Set()) });
  const lastIndex = useRef(0);
  /** @param {Iterable<number>} ids */
  const choose = (ids) => setState({ idsPath, chosen: new Set(ids) });
  if (state.idsPath !== idsPath) choose([]);
  const chosen = state.idsPath === idsPath ? state.chosen : new Set();
  /** @param {{id: number}} image */
  const has = ({ id }) => chosen.has(id);

  /**
   * @param {number} index
   * @param {boolean} isRange From the image last clicked.
   */
  function toggle(index, isRange) {
    const from = isRange ? lastIndex.current : index;
    const next = new Set(chosen);
    for (const { id } of onPage.slice(Math.min(from, index), Math.max(from, index) + 1)) {
      if (has(onPage[index])) next.delete(id);
      else next.add(id);
    }
    choose(next);
    lastIndex.current = index;
  }
  return {
    ids: /** @type {number[]} */ ([...chosen]),
    has,
    toggle,
    clear: () => choose([]),
    choosePage: () => choose(onPage.map(({ id }) => id)),
    all: useAction(async () => choose((await api.get(idsPath)).ids)),
  };
}
