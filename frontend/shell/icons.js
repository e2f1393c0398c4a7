/**
 * The sidebar's icons by their page's path, as SVG paths in a square of 16.
 * @type {Record<string, string>}
 */
export const ICONS = {
  projects: "M2 3h4l2 2h6v8H2z",
  "/accounts": "M2 3h12v10H2zM6.5 6.5a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0M5 13a3 2.5 0 0 1 6 0",
  reference: "M5.5 4L2 8l3.5 4M10.5 4L14 8l-3.5 4",
  "": "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  "/label": "M4 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5",
  "/vote": "M2.5 2.5h11v11h-11zM5.5 8l2 2 3-4",
  "/adjudicate": "M8 2v12M5 14h6M3.5 4h9M3.5 4l-2 5.5h4zM12.5 4l-2 5.5h4z",
  "/overview": "M1.5 8h3l2-5 3 10 2-5h3",
  "/images": "M2 3h12v10H2zM2 11l3.5-4L9 11l2-2 3 3",
  "/people": "M5.5 5a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M3 14a5 4 0 0 1 10 0",
  "/analysis": "M2 14h12M4 11V8M8 11V2M12 11V5",
  "/upload": "M2.5 2.5h11v11h-11zM8 5.5v5M5.5 8h5",
  "/screening": "M2 3h12L9.5 8.5v5l-3-1.5V8.5z",
  "/import": "M8 2v8M5 7l3 3 3-3M2.5 11v2.5h11V11",
  "/export": "M8 10V2M5 5l3-3 3 3M2.5 11v2.5h11V11",
  "/models": "M8 1.5l6 3v7l-6 3-6-3v-7zM2 4.5l6 3 6-3M8 7.5v7",
  "/inspect": "M2 7a5 5 0 1 0 10 0A5 5 0 1 0 2 7M10.5 10.5L14 14",
  "/team":
    "M4 5.5a2 2 0 1 0 4 0a2 2 0 1 0-4 0M1.5 13.5a4.5 3.5 0 0 1 9 0M11 3.5a2 2 0 0 1 0 4M12.5 10.5a3.5 3.5 0 0 1 2 3",
  "/settings": "M2 4.5h12M2 11.5h12M10.5 2.5v4M5.5 9.5v4",
  "/guidelines": "M8 4L2 2.5v10L8 14l6-1.5v-10zM8 4v10",
  "/answers": "M2.5 8a5.5 5.5 0 1 0 1.7-4M2.5 2v3h3M8 5v3l2 1.5",
  "/batches": "M2 5l6-3 6 3-6 3zM2 8l6 3 6-3M2 11l6 3 6-3",
  "/tags": "M2 2h5.5L14 8.5 8.5 14 2 7.5zM5 5h.01",
  "/line": "M1.5 11.5h13M3 14h.01M8 14h.01M13 14h.01M3 5h4v4H3zM9 5h4v4H9z",
  "/audit": "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  "/storage": "M2 3h12v4H2zM2 9h12v4H2zM4.5 5h1M4.5 11h1",
  "/trash": "M2.5 4h11M6 4V2h4v2M4 4l.5 10h7L12 4M6.5 7v4M9.5 7v4",
  menu: "M2 4h12M2 8h12M2 12h12",
  fold: "M2 3h12v10H2zM6 3v10",
  signOut: "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3",
  bell: "M3 12l1-2V6.5a4 4 0 0 1 8 0V10l1 2zM6.5 14h3",
};
