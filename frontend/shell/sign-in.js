import { api } from "../lib/api.js";
import { html } from "../lib/html.js";
import { t, tc } from "../lib/i18n.js";
import { navigate } from "../lib/router.js";
import { Dialog } from "../ui/dialog.js";
import { Field, Form } from "../ui/forms.js";
import { useTitle } from "../ui/layout.js";
import { useState } from "../vendor/hooks.js";
import { announceSignIn } from "./session.js";

/** @typedef {import("../lib/types.js").User} User */

/** @param {{username: string, password: string}} credentials */
async function signIn(credentials) {
  await api.post("session/", credentials);
  announceSignIn();
}

/** @param {{username: string, password: string, code: string}} admin */
async function setUp(admin) {
  await api.post("setup/", admin);
  navigate("/", { replace: true });
  announceSignIn();
}

/** @param {{session: import("../lib/types.js").Schemas["Session"]}} props */
export function Gate({ session }) {
  const [settingUp, setSettingUp] = useState(session.needs_setup);
  const here = new URLSearchParams({ next: location.pathname + location.search });
  const code = new URLSearchParams(location.search).get("setup") ?? "";
  const title = settingUp ? t("Create the first admin") : t("Sign in");
  useTitle(title);
  return html`<main class="gate">
    <div class="card">
      <div class="row">
        <img src="/static/icon.svg" alt="" width="32" height="32" /><strong>Platemark</strong>
      </div>
      <h1>${title}</h1>
      ${session.sign_on_problem && html`<p class="notice bad" role="alert">${session.sign_on_problem}</p>`}
      ${session.sign_on_url &&
      html`<a class="button" href="${session.sign_on_url}?${here}"
        >${t("Sign in with your company account")}</a
      >`}
      <${Form}
        onSubmit=${settingUp ? setUp : signIn}
        submit=${settingUp ? t("Create and sign in") : t("Sign in")}
      >
        ${settingUp &&
        html`<${Field}
          label=${t("Set-up code")}
          hint=${t("The server prints it when it starts.")}
          name="code"
          defaultValue=${code}
          required
        />`}
        <${Field} label=${tc("account", "Name")} name="username" autocomplete="username" required autofocus />
        <${Field}
          label=${t("Password")}
          name="password"
          type="password"
          autocomplete=${settingUp ? "new-password" : "current-password"}
          required
        />
      <//>
      ${settingUp &&
      html`<button class="quiet" onClick=${() => setSettingUp(false)}>
        ${t("I already have an account")}
      </button>`}
    </div>
  </main>`;
}

/** @param {{user: User, rival: User | null}} props */
export const SignInAgain = ({ user, rival }) =>
  html`<${Dialog} title=${t("Sign in again")}>
    <p class="muted">
      ${rival
        ? t("This browser is now signed in as {name}, in another tab. Your work is still here.", {
            name: rival.username,
          })
        : t("You were signed out. Your work is still here.")}
    </p>
    ${user.sign_on === "oidc"
      ? html`<a class="button" href="/api/sign-on/" target="_blank">${t("Sign in again, in a new tab")}</a>`
      : html`<${Form} onSubmit=${signIn} submit=${t("Sign in")}>
          <${Field}
            label=${tc("account", "Name")}
            name="username"
            value=${user.username}
            autocomplete="username"
            readonly
          />
          <${Field}
            label=${t("Password")}
            name="password"
            type="password"
            autocomplete="current-password"
            required
            autofocus
          />
        <//>`}
    <a href="/" target="_self"
      >${rival ? t("Go on as {name}", { name: rival.username }) : t("Use another account")}</a
    >
  <//>`;
