import { number } from "../lib/format.js";
import { html } from "../lib/html.js";
import { useLocation } from "../lib/router.js";
import { mayOpen, PROJECT_ROUTES } from "../routes.js";
import { Icon } from "../ui/icon.js";
import { toast } from "../ui/toast.js";
import { ICONS } from "./icons.js";
import { signOut } from "./session.js";
import { useWaiting } from "./waiting.js";

/** @typedef {import("../lib/types.js").Project} Project */

/** @param {{user: import("../lib/types.js").User, project?: Project, inProject: boolean}} props */
export function Sidebar({ user, project, inProject }) {
  const leave = () => signOut().catch((error) => toast(`You are still signed in. ${error.message}`, "bad"));
  return html`<nav class="sidebar" aria-label="Main">
    <a class="brand" href="/" title="All projects">
      <img src="/static/icon.svg" alt="" width="24" height="24" />Platemark
    </a>
    <div class="links">
      ${project
        ? html`<${ProjectLinks} project=${project} />`
        : !inProject &&
          html`<div class="group">Site</div>
            <${Link} href="/" title="Projects" />
            ${user.is_site_admin && html`<${Link} href="/accounts" title="Accounts" />`}
            <${Link} href="/api/docs/" title="API reference" />`}
    </div>
    <div class="foot">
      <a class="truncate" href="/me" title="Your password and tokens">${user.username}</a>
      <button class="quiet" onClick=${leave}>Sign out</button>
    </div>
  </nav>`;
}

/** @param {{project: Project}} props */
function ProjectLinks({ project }) {
  const waiting = useWaiting().data;
  const routes = PROJECT_ROUTES.filter((route) => route.title && mayOpen(project, route));
  return html`<div class="project-name truncate" title=${project.name}>${project.name}</div>
    ${routes.map(
      ({ path, group, title, queue, load }, index) =>
        html`${group !== routes[index - 1]?.group && html`<div class="group">${group}</div>`}
          <${Link}
            href="/p/${project.slug}${path}"
            title=${title}
            count=${queue && waiting?.[queue]}
            withChildren=${path !== ""}
            preload=${() => load().catch(() => {})}
          />`,
    )}`;
}

/**
 * `preload` fetches the page's code while the pointer is on its way to a click.
 * @param {{href: string, title: string, count?: number, withChildren?: boolean, preload?: () => void}} props
 */
function Link({ href, title, count = 0, withChildren, preload }) {
  const { pathname } = useLocation();
  const current = pathname === href || (withChildren && pathname.startsWith(`${href}/`));
  return html`<a href=${href} aria-current=${current ? "page" : undefined} onPointerEnter=${preload}>
    <${Icon} size=${16} path=${ICONS[title]} />${title}
    ${count > 0 && html`<span class="badge">${number(count)}</span>`}
  </a>`;
}
