// Templates make elements and text nodes, never markup, so whatever is put into one stays text.
import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export {
  useContext,
  useEffect,
  useErrorBoundary,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "../vendor/hooks.js";
export { createContext, h, render } from "../vendor/preact.js";
export const html = htm.bind(h);
