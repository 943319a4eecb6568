"""Importing an archive, and finishing the deletion of accounts, in the training worker."""

from django.core.files import File

from accounts.models import User
from generation.archive.leaving import erase_leavers
from generation.archive.models import ArchiveImport
from generation.archive.reading import Importer, open_archive
from generation.core import jobs
from generation.core.models import Job, Queue
from generation.music.errors import MusicError

MAX_PROBLEMS_SHOWN = 10

jobs.every(1, Queue.TRAINING)(erase_leavers)


def start_import(member: User, upload: File) -> Job:
    """Refuse at once what is no archive, and queue the rest."""
    open_archive(upload)
    if member.jobs.filter(kind=import_archive.kind, state__in=Job.ACTIVE).exists():
        raise MusicError("Your last archive is still being imported. Wait for it to finish.")
    row = ArchiveImport(owner=member)
    row.file.save("archive", upload, save=False)
    with row.keeping_files_only_if_saved():
        member.archiveimports.all().delete()
        row.save()
        return import_archive.submit(row)


@jobs.handler("import", Queue.TRAINING, deadline=1800)
def import_archive(run: jobs.Run) -> None:
    with run.subject.file.open("rb") as file:
        archive, manifest = open_archive(file)
        importer = Importer(archive, run.subject.owner)
        entries = importer.entries()
        for number, (kind, name) in enumerate(entries):
            run.progress(number / len(entries), f"Importing {kind.folder}")
            importer.add(kind, name)
    with run.commit() as row:
        User.objects.filter(pk=row.owner_id, bio="").update(bio=manifest.bio)
        row.file = ""
        row.save()
        run.result = {
            "added": dict(importer.added),
            "already_here": importer.already_here,
            "damaged": len(importer.problems),
            "problems": importer.problems[:MAX_PROBLEMS_SHOWN],
        }
