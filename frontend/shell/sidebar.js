import { api } from "../lib/api.js";
import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useResource } from "../lib/resource.js";
import { useLocation } from "../lib/router.js";
import { mayOpen, PROJECT_ROUTES } from "../routes.js";

/** @typedef {import("../lib/types.js").Project} Project */

/** @param {{user: import("../lib/types.js").User, project?: Project}} props */
export function Sidebar({ user, project }) {
  async function signOut() {
    await api.delete("session/");
    location.assign("/");
  }
  return html`<nav class="sidebar" aria-label="Main">
    <a class="brand" href="/"><img src="/static/icon.svg" alt="" width="24" height="24" />Platemark</a>
    ${project
      ? html`<${ProjectLinks} project=${project} />`
      : html`<div class="group">Site</div>
          <${Link} href="/">Projects<//>
          ${user.is_site_admin && html`<${Link} href="/accounts">Accounts<//>`}
          <a href="/api/docs/">API reference</a>`}
    <div class="foot" />
    <${Link} href="/me"><span class="truncate">${user.username}</span><//>
    <button class="quiet" onClick=${signOut}>Sign out</button>
  </nav>`;
}

/** @param {{project: Project}} props */
function ProjectLinks({ project }) {
  const { data: queues } = useResource(`projects/${project.slug}/queues/`, { every: 5000 });
  const routes = PROJECT_ROUTES.filter((route) => route.title && mayOpen(project, route));
  return html`<div class="project-name truncate" title=${project.name}>${project.name}</div>
    ${routes.map((route, index) => {
      const waiting = route.queue && queues?.[route.queue];
      return html`${route.group !== routes[index - 1]?.group && html`<div class="group">${route.group}</div>`}
        <${Link} href="/p/${project.slug}${route.path}" withChildren=${route.path !== ""}>
          ${route.title}${waiting > 0 && html`<span class="badge">${number(waiting)}</span>`}
        <//>`;
    })}`;
}

/** @param {{href: string, withChildren?: boolean, children: import("../lib/html.js").Children}} props */
function Link({ href, withChildren, children }) {
  const { pathname } = useLocation();
  const current = pathname === href || (withChildren && pathname.startsWith(`${href}/`));
  return html`<a href=${href} aria-current=${current ? "page" : undefined}>${children}</a>`;
}
