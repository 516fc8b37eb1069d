"""Getting the person's yes, then running a project's sync, or turning it off."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from duebook.book.book import Book
from duebook.book.core.projects import NO_PROJECT, UNSAVED
from duebook.book.sharing.names import Identity
from duebook.book.sharing.shares import (
    EndShare,
    GetShare,
    ListShares,
    Share,
    Sharing,
    StartShare,
    TakeConflicts,
)
from duebook.common.caller import SERVER, Caller
from duebook.common.errors import Code, Refusal
from duebook.common.shared_branch import SYNC_BRANCH
from duebook.common.text import name_key, quote
from duebook.git.branch import Branch
from duebook.git.remote import Remote, is_same_place, without_credentials
from duebook.identity import identity_of
from duebook.jobs import turn
from duebook.settings import Settings
from duebook.sync import remotes
from duebook.sync.exchange import SyncResult, sync_once
from duebook.sync.memory import MOST_CLONES, Memory, copy_folder, forget, recall, remember

NEEDS_YES = "Nothing was sent. This is for a person to decide: to agree, add --yes."


def sync_project(
    book: Book,
    settings: Settings,
    caller: Caller,
    *,
    project: str | None = None,
    remote: str | None = None,
    yes: bool = False,
    dry_run: bool = False,
    ask: Callable[[str], bool] | None = None,
    tell: Callable[[str], object] = str,
) -> SyncResult:
    """Sync now. `ask` puts a question to a person, whom git may then ask for a password too."""
    sharing = _sharing(book, caller, project)
    last = sharing.last
    memory = _memory_of(settings, last)
    chosen = _choose(caller, sharing, memory, remote)
    who = _identity(settings, chosen, memory)
    known = last if last and is_same_place(last.address, chosen.address) else None
    warning = None if known and sharing.shared else _warning(book, sharing, chosen, who)
    if warning and not (yes or dry_run or ask):
        raise Refusal(Code.CANCELLED, f"{warning}\n{NEEDS_YES}")
    if warning:
        tell(warning)
    if dry_run:
        share = known or Share(UNSAVED, sharing.project_id, "", chosen.address)
        share = structs.replace(share, id=UNSAVED) if share.is_off else share
        share = structs.replace(share, own_folders=remotes.own_folders(share, memory, chosen.clone))
        with _for_reading(chosen, may_prompt=bool(ask)) as branch:
            return sync_once(book, share, branch, who, dry_run=True, confirmed=True)
    if warning and not (yes or (ask and ask("Share them?"))):
        raise Refusal(Code.CANCELLED, "Nothing was sent.")
    if last and not known:  # so that a mistyped remote does not replace one that works
        with _for_reading(chosen, may_prompt=bool(ask)) as branch:
            branch.check_answers()
        forget(settings, last)

    share = known
    given, folder = without_credentials(chosen.given), remotes.stored_folder(chosen.clone)
    if warning or remote or not share or (share.remote, share.folder) != (given, folder):
        address = known.address if known else chosen.address
        share = book.run(StartShare(given, address, folder, project=project), caller).share
    memory.url = chosen.given if chosen.given != given else None
    memory.name = settings.get("name") or memory.name
    memory.machine = settings.get("machine") or memory.machine
    remember(settings, share, memory)

    def run(confirmed: bool) -> SyncResult:
        with turn(book, share.job_key):
            options = {"confirmed": confirmed, "may_prompt": bool(ask)}
            result = sync_in_turn(book, settings, share.id, chosen.clone, **options)
            if chosen.clone:  # only now, so that one that fails does not displace one that works
                clones = remotes.known_clones(None, memory, chosen.clone)
                memory.clones = [str(each) for each in clones[:MOST_CLONES]]
                remember(settings, share, memory)
            untold = book.run(TakeConflicts(share.id, project=NO_PROJECT), SERVER).conflicts
            result.conflicts = list(dict.fromkeys([*result.conflicts, *untold]))
            return result

    try:
        return run(yes)
    except Refusal as refusal:
        if not (refusal.code == Code.REMOVES_MANY and ask and ask(f"{refusal}\nGo on?")):
            raise
    return run(True)


def sync_in_turn(
    book: Book,
    settings: Settings,
    share_id: int,
    clone: Path | None = None,
    *,
    confirmed: bool = False,
    may_prompt: bool = False,
) -> SyncResult:
    """The share is read afresh, since whoever had the turn before may have moved it on."""
    shares = book.run(ListShares(), SERVER).shares
    if not (shared := next((each for each in shares if each.share.id == share_id), None)):
        raise Refusal(Code.CANCELLED, "The sync was turned off, or given another remote.")
    share = shared.share
    memory = _memory_of(settings, share)
    remote = remotes.agreed_remote(share, memory, shared.project, clone)
    if not is_same_place(remote.address, share.address):
        raise Refusal(
            Code.REMOTE_CHANGED,
            f"The remote now leads to {remote.address}, which may have other readers than "
            f"{share.address}, so nothing was sent. Run `{remotes.command_for(shared.project)}` "
            "to agree to it.",
        )
    who = _identity(settings, remote, memory)
    share = structs.replace(share, own_folders=remotes.own_folders(share, memory, remote.clone))
    branch = Branch(remote, copy_folder(settings, share), author=who.name, may_prompt=may_prompt)
    return sync_once(book, share, branch, who, confirmed=confirmed)


def stop_syncing(
    book: Book, settings: Settings, caller: Caller, project: str | None = None
) -> Share | None:
    """None if it was not shared. The tasks stay here, and the branch stays there."""
    if not _sharing(book, caller, project).shared:
        return None
    if share := book.run(EndShare(project=project), caller).share:
        forget(settings, share)
    return share


def _identity(settings: Settings, remote: Remote, memory: Memory) -> Identity:
    return identity_of(
        settings, remote.clone, name=memory.name, machine=memory.machine, may_name_machine=True
    )


def _memory_of(settings: Settings, share: Share | None) -> Memory:
    return (share and recall(settings, share)) or Memory()


@contextmanager
def _for_reading(remote: Remote, *, may_prompt: bool) -> Generator[Branch]:
    with TemporaryDirectory() as folder:
        yield Branch(remote, Path(folder), author="", may_prompt=may_prompt)


def _sharing(book: Book, caller: Caller, project: str | None) -> Sharing:
    """The person's own lists are never shared just because a command ran in the wrong folder."""
    sharing = book.run(GetShare(project=project), caller)
    if sharing.project or sharing.shared or name_key(project or caller.project or "") == NO_PROJECT:
        return sharing
    raise Refusal(
        Code.NO_REPOSITORY,
        "There is no project here. Run it in a clone, or add --project NAME. "
        "For your own lists: duebook sync --project none --remote URL",
    )


def _choose(caller: Caller, sharing: Sharing, memory: Memory, given: str | None) -> Remote:
    clone = remotes.clone_of(sharing.repository)
    if given is not None:
        clone = next(iter(remotes.known_clones(sharing.last, memory, clone)), None)
        return remotes.given_remote(given, clone, remotes.clone_of(caller.repository))
    if sharing.last:
        return remotes.agreed_remote(sharing.last, memory, sharing.project, clone)
    if clone:
        return remotes.default_remote(clone)
    raise Refusal(
        Code.NO_REMOTE,
        f"Say which git repository is to hold {_subject(sharing.project)}: add --remote URL"
        + (", or run it in that project's clone." if sharing.project else "."),
    )


def _warning(book: Book, sharing: Sharing, remote: Remote, who: Identity) -> str:
    """Who will be able to read what."""
    _check_is_free(book, sharing, remote)
    name = f"{who.name} <{remote.email}>" if remote.email else who.name
    instead = f", in place of {sharing.shared.share.address}" if sharing.shared else ""
    return (
        f"This shares {_subject(sharing.project)} on the branch {SYNC_BRANCH} of "
        f"{remote.address}{instead}.\n"
        "Everyone who can read that repository will be able to read the lists, tasks, notes, "
        "questions, evidence and decisions: if it is public, anyone. Whoever can push to it can "
        "change them, and git's history keeps what was sent.\n"
        f"They go under the name {quote(name, 200)}, and claims name this machine, "
        f"{quote(who.machine)}. Nothing else of the book is sent. A path in their words goes "
        "without the folder of this clone or your home, and any other as it is.\n"
        "Any running duebook server will keep it in step, until `duebook sync --off`. "
        "To use another repository, such as a private one, give it with --remote."
    )


def _check_is_free(book: Book, sharing: Sharing, remote: Remote) -> None:
    """A repository has one branch for it, in which two projects would be mixed."""
    named = remote.name, remotes.stored_folder(remote.clone)
    for other in book.run(ListShares(), SERVER).shares:
        share, command = other.share, remotes.command_for(other.project)
        if share.project_id == sharing.project_id:
            continue
        if is_same_place(share.address, remote.address):
            raise Refusal(
                Code.REMOTE_TAKEN,
                f"{share.address} already holds {_subject(other.project)}, and a repository holds "
                f"one backlog. Give another with --remote, or first run `{command} --off`.",
            )
        if (share.remote, share.folder) == named:  # a new origin makes a clone another project
            raise Refusal(
                Code.REMOTE_CHANGED,
                f"This clone shared {_subject(other.project)} when {quote(share.remote)} led to "
                f"{share.address}. To go on with it at {remote.address}, run `{command}`. "
                "To end it, add --off to that.",
            )


def _subject(project: str | None) -> str:
    return f"the project {quote(project)}" if project else "your own lists"
