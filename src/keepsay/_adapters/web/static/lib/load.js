// Hooks that read and change memory.
import { get } from "./api.js";
import { useEffect, useRef, useState } from "./html.js";
import { changed, revision } from "./state.js";

const PAGE = 50;
const LARGEST_PAGE = 1000;

/** Loads when `keys` or memory change, and again every so many `seconds`. What it has stays up while it refreshes. */
export function useLoad(load, keys = [], seconds = 0) {
  const key = JSON.stringify(keys);
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  const retry = () => setRound((count) => count + 1);
  useEffect(() => {
    let wanted = true;
    load().then(
      (data) => wanted && setState({ key, data }),
      (error) => wanted && setState({ key, error }),
    );
    return () => {
      wanted = false;
    };
  }, [key, round, revision.use()]);
  useEffect(() => {
    const timer = seconds && setTimeout(retry, seconds * 1000);
    return () => clearTimeout(timer);
  }, [state, seconds]);
  return { ...(state.key === key && state), retry };
}

/** A listing, a page at a time. After a change it loads as many items as it had, so that the reader keeps their place. */
export function usePages(path, options = {}) {
  const key = JSON.stringify([path, options]);
  const [later, setLater] = useState({});
  const shown = useRef({});
  const first = useLoad(() => {
    const had = shown.current.key === key ? shown.current.count : 0;
    return get(path, { ...options, limit: Math.min(Math.max(had, PAGE), LARGEST_PAGE) });
  }, [key]);
  const data = first.data && later.first === first.data ? later : first.data;
  shown.current = { key, count: data?.items.length ?? 0 };
  const more = async () => {
    const page = await get(path, { ...options, limit: PAGE, after: data.next });
    setLater({ first: first.data, items: [...data.items, ...page.items], next: page.next });
  };
  return { ...first, data, more };
}

/** Runs one action at a time, keeps its error, and refreshes the page unless it only `reads`. */
export function useAction(action, { reads = false } = {}) {
  const [state, setState] = useState({});
  const running = useRef(false);
  const run = async (...given) => {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await action(...given);
      setState({});
      if (!reads) changed();
    } catch (error) {
      setState({ error });
    }
    running.current = false;
  };
  return { ...state, run };
}

/** A form's submit handler, which is given the form's fields by name. */
export const submitting = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.currentTarget)), event.currentTarget);
};
