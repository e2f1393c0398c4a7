import { html } from "./lib/html.js";
import { ConnectionStatus } from "./shell/connection-status.js";
import { useDestination } from "./shell/destination.js";
import { Outlet } from "./shell/outlet.js";
import { useSession } from "./shell/session.js";
import { Gate, SignInAgain } from "./shell/sign-in.js";
import { Loaded } from "./ui/layout.js";
import { render } from "./vendor/preact.js";

function App() {
  const { resource, user, isExpired, rival } = useSession();
  // Asked for at once, without waiting to hear who is signed in.
  const destination = useDestination();
  /** @param {object} session */
  const gate = (session) => html`<${Gate} session=${session} />`;
  // An expired login asks for the password over the page, which keeps whatever is open on it.
  return html`<${ConnectionStatus} /> ${user
      ? html`<${Outlet} user=${user} destination=${destination} />`
      : html`<${Loaded} resource=${resource}>${gate}<//>`}
    ${user && isExpired && html`<${SignInAgain} user=${user} rival=${rival} />`}`;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById("app")));
