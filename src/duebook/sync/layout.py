"""Reading a commit of the shared branch, and the files that stand beside the records."""

from typing import Annotated, Any

from msgspec import Meta, Struct, json

from duebook.book.sharing.claims import Claim
from duebook.book.sharing.files import FILE_LIMIT, KINDS, PATH, decoded, read_file
from duebook.book.sharing.parcels import Fetched
from duebook.book.sharing.shares import Share
from duebook.book.transfer.limits import check_item_count
from duebook.common.errors import Code, Refusal
from duebook.common.shared_branch import SYNC_BRANCH
from duebook.common.text import one_line, shorten
from duebook.git.branch import Branch

FORMAT = 1
MANIFEST, CLAIMS, README, VERCEL = "duebook.json", "claims.json", "README.md", "vercel.json"
STRAYS_NAMED = 100
UNREADABLE = f"It is no plain file, or is over {FILE_LIMIT // 2**20} MiB."
STRAY = "Its name is not that of a record. See docs/formats.md."


class Manifest(Struct):
    format: Annotated[int, Meta(ge=1)]


def pretty(value: object) -> bytes:
    return json.format(json.encode(value, order="deterministic"), indent=2) + b"\n"


FIXED = {
    MANIFEST: pretty(Manifest(FORMAT)),
    # Vercel does not heed `[skip ci]`.
    VERCEL: pretty({"git": {"deploymentEnabled": False}}),
}


class Tip:
    """The commit that was fetched, or the lack of one."""

    def __init__(self, branch: Branch) -> None:
        self._branch = branch
        self.commit = branch.fetch()
        self._files = self._read([MANIFEST, VERCEL, CLAIMS])
        self.missing = {path: data for path, data in FIXED.items() if path not in self._files}
        self._check_format()
        self.claims: dict[str, Claim] = {}
        self.damaged: dict[str, str] = {}
        try:
            self.claims = decoded(self._files.get(CLAIMS, b"{}"), dict[str, Claim])
        except Refusal as refusal:
            self.damaged[CLAIMS] = str(refusal)

    def _read(self, paths: list[str]) -> dict[str, bytes]:
        return self._branch.read(self.commit, paths, most_bytes=FILE_LIMIT) if self.commit else {}

    def _check_format(self) -> None:
        try:
            manifest: Manifest = decoded(self._files.get(MANIFEST, FIXED[MANIFEST]), Manifest)
        except Refusal as refusal:
            raise Refusal(
                Code.BAD_FILE,
                f"{MANIFEST} on the branch {SYNC_BRANCH} cannot be read, so nothing was synced. "
                f"{refusal} Repair or delete it there.",
            ) from None
        if manifest.format > FORMAT:
            raise Refusal(
                Code.UNKNOWN_FORMAT,
                f"A newer duebook wrote the branch {SYNC_BRANCH}, in format "
                f"{shorten(str(manifest.format), 20)}, and this one reads format {FORMAT}. "
                "Nothing was synced. Upgrade duebook.",
            )

    def changes_for(self, share: Share, *, whole: bool) -> Fetched:
        """What has changed since the share's commit, if the branch has only gone on from there."""
        commit, since = self.commit, None if whole else share.commit
        if commit and since and not self._branch.descends(commit, since):
            since = None
        fetched = Fetched(commit, self.claims, is_whole=not (commit and since))
        if commit in (None, since):
            return fetched
        found, removed, unreadable = self._branch.files(commit, since=since, most_bytes=FILE_LIMIT)
        check_item_count(len(found))
        if since and any(map(PATH.fullmatch, found)):
            found = self._read(share.incomplete) | found
        for path, data in found.items():
            try:
                fetched.files += [read_file(path, data)] if PATH.fullmatch(path) else []
            except Refusal as refusal:
                fetched.damaged[path] = str(refusal)
        fetched.damaged |= {path: UNREADABLE for path in unreadable if PATH.fullmatch(path)}
        fetched.damaged |= dict.fromkeys(_strays([*found, *unreadable])[:STRAYS_NAMED], STRAY)
        fetched.absent = [*filter(PATH.fullmatch, removed), *_strays(removed)]
        return fetched

    def claims_file(self, claims: dict[str, Claim]) -> dict[str, bytes | None]:
        """Nothing, unless they differ. A claim that is unchanged keeps any newer fields."""
        if claims == self.claims:
            return {}
        given: dict[str, Any] = decoded(self._files[CLAIMS], Any) if self.claims else {}
        kept = {uid: given[uid] for uid, claim in claims.items() if claim == self.claims.get(uid)}
        return {CLAIMS: pretty(claims | kept) if claims else None}


def _strays(paths: list[str]) -> list[str]:
    """Files that seem meant as records. Any others are not this duebook's business."""
    folders = tuple(f"{folder}/" for folder in KINDS)
    alike = (path for path in paths if path.startswith(folders) and path.endswith(".json"))
    return [shorten(one_line(path), 200) for path in alike if not PATH.fullmatch(path)]
