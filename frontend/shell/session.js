/** Who this tab belongs to. All of a browser's tabs share one login, so they tell each other when it changes. */

import { actAs, api, sessionEvents } from "../lib/api.js";
import { LANGUAGE } from "../lib/i18n.js";
import { useResource } from "../lib/resource.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

/** @typedef {import("../lib/types.js").User} User */

const otherTabs = new BroadcastChannel("platemark.session");

export function announceSignIn() {
  sessionEvents.dispatchEvent(new Event("renewed"));
  otherTabs.postMessage("changed");
}

/** The sign-in page followed the browser. The person who has just signed in may have chosen otherwise. */
async function followChosenLanguage() {
  const { language } = await api.get("preferences/");
  if (language && language !== LANGUAGE) location.reload();
}

export async function signOut() {
  await api.delete("session/");
  otherTabs.postMessage("changed");
  location.assign("/");
}

/** `user` stays the first person seen here. `rival` is whoever else the browser has since signed in as. */
export function useSession() {
  const resource = useResource("session/");
  const [isExpired, setExpired] = useState(false);
  /** @type {User | null | undefined} */
  const current = resource.data?.user;
  const owner = useRef(current);
  if (current && (!owner.current || owner.current.id === current.id)) {
    owner.current = current;
    actAs(current.id);
  }
  const user = owner.current;
  const sawSignInPage = useRef(false);
  if (current === null && !user) sawSignInPage.current = true;
  useLayoutEffect(() => {
    if (user && sawSignInPage.current) followChosenLanguage().catch(() => {});
  }, [user?.id]);

  useLayoutEffect(() => {
    otherTabs.onmessage = resource.reload;
    sessionEvents.addEventListener("expired", () => setExpired(true));
    sessionEvents.addEventListener("renewed", () => setExpired(false));
  }, []);
  // Company sign-on happens in another tab, which cannot announce it.
  useLayoutEffect(() => {
    if (isExpired) addEventListener("focus", resource.reload);
    return () => removeEventListener("focus", resource.reload);
  }, [isExpired]);
  useLayoutEffect(() => void (isExpired && current && resource.reload()), [isExpired]);
  useLayoutEffect(() => {
    const isOurs = current?.id === user?.id;
    if (user && isOurs === isExpired) sessionEvents.dispatchEvent(new Event(isOurs ? "renewed" : "expired"));
  }, [user?.id, current?.id]);

  return { resource, user, isExpired, rival: current && current.id !== user?.id ? current : null };
}
