/** Shows the page that the address names. */

import { ApiError } from "../lib/api.js";
import { html } from "../lib/html.js";
import { t } from "../lib/i18n.js";
import { mayOpen } from "../routes.js";
import { Empty, Page } from "../ui/layout.js";

/** @typedef {ReturnType<typeof import("./destination.js").useDestination>} Destination */

/** @param {{user: import("../lib/types.js").User, destination: Destination}} props */
export function Outlet({ user, destination }) {
  const { pathname, slug, params, Component, WithSidebar } = destination;
  const { data: project, reload: reloadProject } = destination.project;
  const problem = problemOf(destination);
  const page = problem
    ? html`<${Page} title=${t("Not available")}>
        <${Empty} title=${problem}><a href="/">${t("Go to your projects")}</a><//>
      <//>`
    : Component &&
      (project || !slug) &&
      html`<${Component} key=${pathname} ...${{ user, project, params, reloadProject }} />`;
  if (!WithSidebar) return page;
  const isMember = !(
    destination.project.error instanceof ApiError && destination.project.error.status === 404
  );
  const shown = isMember ? project : undefined;
  return html`<${WithSidebar} user=${user} project=${shown} inProject=${Boolean(slug && !problem)}
    >${page}<//
  >`;
}

/** @param {Destination} destination */
function problemOf({ route, loadError, project: { data: project, error } }) {
  if (loadError) return loadError.message;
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
