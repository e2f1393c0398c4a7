from annotation.jobs.kinds import Chore, Handler

HANDLERS: dict[str, Handler] = {
    "import": Handler("annotation.services.imports.uploads.run_import"),
    "export": Handler("annotation.services.exports.write_archive"),
    "release": Handler("annotation.services.releases.freeze", exclusive=True),
}
CHORES: list[Chore] = [
    Chore("annotation.services.exports.remove_old_archives", 3600),
    Chore("annotation.services.imports.uploads.remove_old_uploads", 3600),
]
