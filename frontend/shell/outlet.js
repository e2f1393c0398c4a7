/** Shows the page that the address names. */

import { ApiError } from "../lib/api.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { mayOpen } from "../routes.js";
import { Empty, Page } from "../ui/layout.js";
import { Sidebar } from "./sidebar.js";
import { CountWaiting } from "./waiting.js";

/** @typedef {ReturnType<typeof import("./destination.js").useDestination>} Destination */

/** @param {{user: import("../lib/types.js").User, destination: Destination}} props */
export function Outlet({ user, destination }) {
  const { pathname, slug, route, params, Component } = destination;
  const { data: project, reload: reloadProject } = destination.project;
  const problem = problemOf(destination);
  const page = problem
    ? html`<${Page} title=${t("Not available")}>
        <${Empty} title=${problem}><a href="/">${t("Go to your projects")}</a><//>
      <//>`
    : Component &&
      (project || !slug) &&
      html`<${Component} key=${pathname} ...${{ user, project, params, reloadProject }} />`;
  if (route?.fullScreen && !problem) return page;
  const isMember = !(
    destination.project.error instanceof ApiError && destination.project.error.status === 404
  );
  const shown = isMember ? project : undefined;
  return html`<${CountWaiting} slug=${shown?.slug}>
    <div class="shell">
      <${Sidebar} user=${user} project=${shown} inProject=${Boolean(slug && !problem)} />${page}
    </div>
  <//>`;
}

/** @param {Destination} destination */
function problemOf({ route, hasFailed, project: { data: project, error } }) {
  if (hasFailed) return t("This page could not be loaded. Try reloading.");
  // The editor says so itself, and offers the marks as a file.
  if (project && !route?.fullScreen && error instanceof ApiError && error.status === 404) {
    return t("You are no longer on the team of {project}, or it was deleted.", { project: project.name });
  }
  // A refusal from before signing in is about to be replaced.
  if (!project && error instanceof ApiError && error.status !== 401) {
    return error.status === 404 ? t("There is no such project, or you are not on its team.") : error.message;
  }
  if (!route) return t("There is no page at this address.");
  if (!project || mayOpen(project, route)) return "";
  return route.role === "reviewer"
    ? t("This page needs the reviewer role.")
    : t("This page needs the admin role.");
}
