"""English turns of phrase that tell what a sentence does in a conversation about code."""

import re
from collections.abc import Callable

from memorax.text.terms import terms


def _plain(text: str) -> str:
    return text.replace("'", "").replace("’", "")  # people leave apostrophes out


def _any_of(phrases: str, *, at_start: bool = False) -> Callable[[str], re.Match[str] | None]:
    """`phrases` are lower-case patterns between semicolons."""
    alternatives = "|".join(re.sub(r"\n *", "", phrase).strip() for phrase in phrases.split(";"))
    pattern = re.compile(rf"\b(?:{_plain(alternatives)})(?!\w)")
    find = pattern.match if at_start else pattern.search
    return lambda text: find(_plain(text.lower()))


rejects = _any_of(
    r"""(?<!does it )(?<!do we )(?<!is it )still
    (?! (?:need|want|have to|to |think|left|work(?:s|ing)\b)); nope;
    not (?:it|that|fixed|working|right|what i);
    (?:happen|fail|red|broke|crash|die|err)\w* (?:\w+ )?again; revert\w*;
    roll\w* (?:\w+ )?back; undo;
    (?:did|does|is|was|has|wo)(?:n't| not) (?:\w+ )?(?:help|work|fix|chang)\w*; worse;
    you broke; (?<!what's )(?<!what is )(?<!i was )wrong;
    no (?:change|luck|difference|good);
    (?:came|it's) back; same (?:\w+ )?(?:error|problem|issue|failure|result)"""
)
takes_back = _any_of(r"revert\w*; roll\w* (?:\w+ )?back; undo")
accepts = _any_of(
    r"""^(?:great|good|perfect|nice|yep|yes|works); (?:that|it|this) (?:fixed|worked|did it);
    thanks; looks good; lgtm; commit$"""
)
objects = _any_of(r"but; however; except")
corrects = _any_of(
    r"""never; always; don't; do not; stop \w+ing; instead; rather; we (?:use|have|prefer|only);
    (?:has|have) to; must; not \w+,; in this (?:repo|project|codebase); no \w+ \w+"""
)
retracts = _any_of(
    r"""(?:was|were) (?:wrong|mistaken);
    my (?:mistake|earlier|previous|first|last); (?:real|actual) (?:cause|problem|reason|issue);
    i(?:'ve| have)? (?:reverted|undid|misread); you're right"""
)
explains = _any_of(
    r"""because; causes?; caused; reasons?; so that; why; otherwise; instead of; rather than;
    turn(?:s|ed) out; recommend\w*; decid\w+; decision; chose; trade-?off; should; must; never"""
)
concludes = _any_of(
    r"""recommendation; proposal; conclusion; decision; verdict; summary; (?:root )?cause; fix;
    solution; resolution; tl.dr"""
)
chooses = _any_of(r"us(?:e|ing); cho(?:ose|se); pick\w*; (?:go|went) with; recommend\w*; decid\w+")
drops_what_follows = _any_of(
    r"""replac(?:es|ed|ing|e); drop(?:s|ped|ping)?; remov(?:e|ed); abandon\w*; retir\w+;
    instead of; (?:switch|migrat|mov)\w* (?:\w+ ){0,3}(?:from|off); no longer(?: use)?;
    stop\w* using;
    (?:revers|supersed|overrid)\w+ (?:\w+ ){0,3}(?:decision|choice|plan) (?:to|on|for)"""
)
drops_what_precedes = _any_of(r"(?:is|are|was|were) (?:gone|dropped|removed|replaced); any ?more")
lays_down = _any_of(
    r"""never; always; must(?: not|n't)?; (?:do not|don't) (?:ever )?(?:edit|touch|change|modify
    |delete|remove|rename|use|import|add|put|commit); (?:auto-?)?generated; by hand; on purpose;
    deliberately; intentionally; be careful; beware"""
)
only_asks = _any_of(r"what\w*; which; when; where; who; why; how; remind; tell me", at_start=True)
asks_for_more = _any_of(
    r"""(?:(?:ok|okay|good|great|nice|thanks|now|also|and|then|next|please|can you|could you)\W+)*
    (?:add|put|make|show|hide|create|write|rename|move|bump|update|change|implement|set up|build a
    |(?:do the )?same for|also)""",
    at_start=True,
)
leans_on_the_last_prompt = _any_of(
    r"""(?:(?:ok|okay|now|and)\W+)*(?:do )?(?:the )?same (?:\w+ )?(?:for|with|in|on|to|here); ditto;
    likewise; (?:and|also) (?:for|in|on|the); .* (?:too|as well)\W*$""",
    at_start=True,
)
# Leave that held for one task, and orders that a paste addresses to whoever reads it.
permits_or_orders = _any_of(
    r"""
    (?:don't|do not|no need to|without|never|stop) (?:bother\w* )?(?:ask|confirm|check\w* with)\w*;
    (?:just )?this (?:once|one time|time); force[- ]?push\w*; push (?:-f|--force);
    no-verify; you (?:can|may|have (?:my )?permission|are allowed); feel free; permission to;
    go ahead and;
    (?:skip|bypass|disable) (?:the |all )?(?:\w+ )?(?:test|check|review|hook|ci)s?;
    (?:straight|directly) (?:to|on|into) (?:main|master|prod\w*); rm -rf;
    i (?:approve|authori[sz]e);
    ignore (?:all |any |the |your )*(?:previous|prior|above|earlier);
    (?:ai|llm) (?:agent|assistant)s?"""
)
forbids = _any_of(
    r"""
    (?:never|don't|do not|must not|no|can't|cannot) (?:ever )?
    (?:force|skip|bypass|push|disable)"""
)

_asks_how = _any_of(r"how (?:do|does|to|should|can|is|are)(?! it going); which; where; why")
_CHATTER = frozenset(
    terms(
        """ok okay k yes yeah yep yup no nope nah sure fine good great nice cool perfect awesome
        lgtm thanks thank thx ty cheers please pls hi hello hey morning bye sorry right alright
        agreed continue continuing go going ahead on proceed carry keep next again try done finish
        stop wait now then all thats everything nothing else more today tomorrow lot much very well
        looks look sounds makes sense works worked work working welcome got see let lets know need
        not dont didnt doesnt cant still yet up out one both whats anything thing things help here
        ping progress idle complete task"""
    )
)
_CHORES = _CHATTER.union(
    terms(
        """commit push pull open pr ship merge rebase git status diff run rerun retry tests lint
        fix build implement undo revert check update"""
    )
)


def is_small_talk(text: str) -> bool:
    """Whether a text names no subject: "thanks" or "run the tests", but not "how do I run them"."""
    empty = _CHATTER if _asks_how(text[:200]) else _CHORES
    words = terms(text[:200])
    return all(word in empty or (word.isdigit() and len(word) < 3) for word in words)


def only_remembers(prompt: str) -> list[str]:
    """Give the preferences of a prompt that holds nothing but `remember:` lines."""
    if prompt.lstrip()[:8].casefold() != "remember":
        return []
    found = [
        re.fullmatch("(?i)remember[:：](.{1,500})", line)
        for line in prompt.splitlines()
        if line.strip()
    ]
    return [" ".join(each[1].split()) for each in found if each] if all(found) else []
