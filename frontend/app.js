import { sessionEvents } from "./lib/api.js";
import { html } from "./lib/html.js";
import { useResource } from "./lib/resource.js";
import { useDestination } from "./shell/destination.js";
import { Outlet } from "./shell/outlet.js";
import { Gate, SignInAgain } from "./shell/sign-in.js";
import { Loaded } from "./ui/layout.js";
import { useLayoutEffect, useState } from "./vendor/hooks.js";
import { render } from "./vendor/preact.js";

function App() {
  const session = useResource("session/");
  // Asked for at once, without waiting to hear who is signed in.
  const destination = useDestination();
  // An expired login asks for the password over the page, which keeps whatever is open on it.
  const [expired, setExpired] = useState(false);
  useLayoutEffect(() => {
    sessionEvents.addEventListener("expired", () => setExpired(true));
    sessionEvents.addEventListener("renewed", () => setExpired(false));
  }, []);

  /** @param {{user: import("./lib/types.js").User | null, needs_setup: boolean}} state */
  const content = ({ user, needs_setup }) =>
    user
      ? html`<${Outlet} user=${user} destination=${destination} />${expired &&
          html`<${SignInAgain} user=${user} />`}`
      : html`<${Gate} needsSetup=${needs_setup} />`;
  return html`<${Loaded} resource=${session}>${content}<//>`;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
