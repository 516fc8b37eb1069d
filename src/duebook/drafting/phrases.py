"""The English, French and Chinese wording that the rules look for."""

import re

from duebook.common.text import search_key


def _pattern(words: str, chinese: str) -> str:
    """A pattern for whole English or French words, or Chinese ones, which have no spaces."""
    return rf"(?<![a-zà-ÿ])(?:{words})(?![a-zà-ÿ])|{chinese}"


def _compile(words: str, chinese: str) -> re.Pattern[str]:
    return re.compile(_pattern(words, chinese), re.I)


# Wording that introduces a list.
TO_DO = _compile(
    r"to[- ]?dos?(?! app)|action (?:items?|points?)|actions|next steps|remain(?:s|ing)?"
    r"|(?:still|left) to do|what's left|follow[- ]ups?|outstanding|tasks|task(?= \|)|backlog"
    r"|à faire|il reste|prochaines étapes|tâches",
    "待办|剩余|剩下|还[需要剩]|下一步|后续|行动项|任务|分工",
)
PLAN = _compile(
    r"plan|roadmap|steps?|phases?|milestones?|sprint|week \d|order|agreed|(?:i|we)'(?:ll|d)"
    r"|(?:we|i) (?:need|will)|étapes?|feuille de route|lot|semaine \d|ordre"
    r"|je propose|je vais|on va",
    "计划|步骤|阶段|安排|顺序|排期|第.周",
)
NAMED_PLAN = _compile(r"plan|roadmap|feuille de route", "计划|排期|步骤|[分这][三四五六几\\d]步")
STATEMENT = re.compile(r"(?:the|an?|it|this|each|le|la|les|une?|il) |l'", re.I)
NOT_A_PLAN = _compile(
    r"risks?|options?|ideas?|suggestions?|approaches|ways|alternatives?|pros|cons|questions?"
    r"|reasons?|causes?|decisions?|agenda|notes?|examples?|tips?|scope|works|reproduce|usage"
    r"|to (?:use|try|run)|(?:you|we) (?:can|could|might)|should let|if you|explain"
    r"|risques?|idées?|pistes?|avantages?|inconvénients?|raisons?|décisions?|exemples?"
    r"|ordre du jour|tu peux|vous pouvez|expliquer",
    "解释|风险|选项|几种|[两三]种|原因|区别|优点|缺点|例如|原理|议程|可以考虑|用法",
)
REVISED = _compile(
    r"revised|(?:updated|new|final) (?:plan|list)|instead|révisé|nouveau plan",
    "新的?计划|调整后|修改后",
)

# Wording that starts a task. The task's text follows it.
_FILLER = r"(?: (?:also|still|just|then|first|now|really|definitely|aussi|encore|donc|d'abord))*"
PROMISE = _compile(
    rf"(?:(?:i|we){_FILLER}(?:(?:'ll| will)? (?:need|have|agreed|decided|plan) to| must|'ve got to"
    r"| gotta|'ll| will| shall|(?:'m| am|'re| are) (?:going to|gonna))|we should"
    rf"|je vais|on va|nous allons|il faut|(?:on|quelqu'un) doit|je dois|nous devons){_FILLER}(?= )"
    r"|(?:je m'occupe|je me charge|on s'occupe)(?= d)|(?:je|nous)(?= \w+[ei]r(?:ai|ons) )",
    "(?:我们?|还|另外|也)(?:需要|得|必须)|还要"
    "|我们?(?:[今明后][天晚早]|[下本这]?周.?|下午|晚上|回头|稍后)?(?:来|会|去|负责|打算)"
    "|我们?(?=[今明后][天晚早]|[下本这]周|下午|回头)",
)
REMINDER = _compile(
    r"(?:some(?:one|body) (?:should|needs to|has to)|(?:don't forget|remember|remind me"
    r"|(?:^|(?<=, ))need) to"
    rf"|il (?:faudra|reste à)|pense[zr]? à){_FILLER}(?= )"
    r"|n'oublie[zr]? pas(?= d)|(?:todo|action(?: item)?|à faire) ?:",
    "别忘了|不要忘记|(?<!我)记得|待办[:：]",
)
REQUEST = _compile(
    r"(?:(?:can|could|will|would) (?:you|someone)(?: please| also)*|please|let's"
    r"|tu peux|peux-tu|pouvez-vous|vous pouvez|pourrais-tu)(?= )|merci(?= d)",
    "麻烦你?|请你|你(?:来|负责|去)",
)
IMPERATIVE = re.compile(
    r"^(?:(?:first|then|next|finally|also|now|and|after that),? )*"
    r"(?=\w+ (?:up |me )?(?:the|an?|our|my) )",
    re.I,
)
LEFT_OVER = re.compile(
    r"(?:remains?|remaining(?: work)?|left(?: to do)?|next steps"
    r"|à faire|还剩|剩下的?|下一步) ?[:：](.+)",
    re.I,
)
PASSIVE = re.compile(
    r"\b(?:needs? to|ha(?:s|ve) to|should) be \w+ed\b(?! now)|\bstill needs\b", re.I
)
THEN = re.compile(r",? and then |, then |,? puis |，(?:然后|接着|再)")
HOW_TO = re.compile(
    r"how (?:do|can|to)\b|comment (?:on |je )?\w+(?:er|ir|re)\b|.{0,8}(?:怎么|如何)", re.I
)
NAMED_PERSON = re.compile(
    r"^(?!(?:It|Th\w+|You|Which|What|Ça|Cela|Il|Elle|Tout) )[A-Z][\w-]+ "
    r"(?:will|is going to|va|(?:s'occupe|se charge)(?= d))(?= )"
    r"|(?:^|(?<=，))[^我，]{2,4}负责|^J(?:e |')(?=.*\b(?:demain|ce soir|cet après-midi))"
)

# Wording that rules a task out.
HEDGE = _compile(
    r"if|unless|i think|i guess|maybe|perhaps|probably|might|someday|whether|wonder|si"
    r"|s'il|peut-être|un jour",
    "如果|要是|也许|可能|或许|要不要|是否",
)
OPTIONAL = _compile(r"if you (?:want|like|wish)|optional(?:ly)?|si tu veux|facultatif", "可选")
NO_ACTION = re.compile(
    _pattern(
        r"skip|forget|scrap|hold off|laisser tomber|like|mind"
        r"|be|not|never|no|see|think|say|admit|remember|keep|explain|know|try that|go|get back|let"
        r"|do (?:both|so)|\w+ (?:it|that|this)(?= ?\w*$)|stop|wait|leave|start (?:by"
        r"|with)|tell me|help|have|need"
        r"|want|talk|discuss|move on|take (?:it|that)|stick|call it|look forward|miss|bear"
        r"|pas|être|dire|voir|savoir|avouer|y|réfléchir|t'expliquer|vous expliquer|qu\w*|faire ça",
        "不|没|记住|解释|注意|考虑|想想|看看|说|介绍",
    ),
    re.I,
)
LATER = _compile(
    r"later|tomorrow|next (?:week|time|session)|follow-up|separate PR|plus tard|demain",
    "明天|下周|以后",
)
DECLINED = re.compile(
    _pattern(r"no(?! (?:problem|worries))|nope|sorry|i can't|non|désolée?", "不行"), re.I
)

# Wording that finishes or drops a task.
DROPPED = _compile(
    r"(?<!n't )(?:skip|drop(?! (?:it )?off)|scrap|forget)"
    r"|never ?mind|cancel(?:led)?|scratch"
    r"|no need|no longer|(?:don't|won't) (?:need|do|bother)|not (?:needed|doing)|let's not|hold off"
    r"|leave out|out of scope|laisse[zr]? tomber|abandonne|annul(?:e|ée?)|oublie(?! pas)"
    r"|(?:pas|plus) besoin|pas la peine|inutile",
    "不做|不用|不需要|不要了|取消|算了|去掉|砍掉|放弃",
)
FINISHED = _compile(
    r"done|finished|completed?(?! the)|already|all set|is (?:in|live|merged|fixed)"
    r"|(?:i|we)(?:'ve| have)?(?: just| now| also)? (?:\w+[^e ]ed|did|sent|wrote|made|built|ran|paid"
    r"|written|bought|set)|(?<=\w )\w+[^e ]ed(?=[,.!]|$)"
    r"|^(?:added|fixed|implemented|created|updated|changes)"
    r"|(?:c'est|est|sont) (?:faite?s?|réglée?s?)|terminée?s?|finie?s?|déjà|(?:j'ai|on a) \w+é",
    "已经?|完成了|[做写改弄修][完好]了|搞定",
)
NOT_YET = _compile(
    r"not|\w+n't|yet|once|when|after|until|before|will|almost|half|by|pas|quand|une fois|presque",
    "没|未|之后|以后|等|一半",
)
EVERYTHING = _compile(r"all|everything|both|task is|tout|tous|toutes", "全部|都|所有")
STEP_NUMBERS = re.compile(
    r"(?:steps?|items?|points?|tasks?|number|étapes?|#|第|skip|drop) ?"
    r"(\d{1,3}(?:(?:, ?| and | et |[、和]| ?[-–到] ?| to | à )\d{1,3})*)",
    re.I,
)

VERBS = frozenset(
    """add adjust agree announce apply archive ask audit automate back backfill benchmark book build
    bump buy cache call cancel change check choose clean close collect commit compare configure
    confirm connect contact convert copy cover create cut decide decommission define delete deploy
    deprecate design disable document draft drop email enable ensure expose export extend extract
    file finalize find finish fix flip follow freeze gather generate get handle hire hook identify
    implement import improve index install instrument integrate introduce investigate invite launch
    limit list load log make map measure merge migrate mock modify monitor move notify open optimize
    order pack patch pay pick pin plan point polish port prepare print profile provision publish
    purge push put raise rate-limit read rebuild record reduce refactor register release remove
    rename renew replace request research restore retire return review revoke rewrite roll rotate
    run scaffold schedule seed send set share shift ship sign split start store submit swap switch
    sync tag take test track train translate tune turn update upgrade upload use validate verify
    wire wrap write""".split()  # noqa: SIM905
)
_OTHER_VERB = re.compile(
    r"(?!(?:user|server|other|after|never|under|their|your|our|for|per|more|where|there|here|faster"
    r"|better|docker|premier|dernier|fichier|votre|notre|entre|autre)\b)[a-zà-ÿ]+(?:er|ir|re)\b"
    r"|[把给将]|设计|实现|开发|接入|提交|添加|增加|编写|[写加改做建]|修[复改]|更新|部署|测试|配置|搭建|创建"
    r"|迁移|整理|确[认定]|准备|联系|发[布送]|上线|优化|删除|检查|完[成善]|升级|申请|购买|预[订约]"
    r"|梳理|补|拆|引入|调研|评审|验证|重构|替换|切换|清理|制定|收集|安装|编辑|撰写|启动|培训"
)
_COMMON = """the and for with that this its are was were have has all our you not now can but from
    into about just too also then les des une pour dans sur avec est sont que qui pas par aux"""
_COMMON_WORDS = frozenset(_COMMON.split())


def is_action(text: str) -> bool:
    """Whether `text` starts with a verb, as a task does."""
    start = text[:40].lower()
    return re.split(r"[^\w-]", start)[0] in VERBS or bool(_OTHER_VERB.match(start))


def is_heading(label: str) -> bool:
    """Whether the "label:" that starts a line is a heading, rather than a speaker's name."""
    return any(kind.match(label) for kind in (TO_DO, PLAN, NOT_A_PLAN, REMINDER))


def keywords(text: str) -> frozenset[str]:
    """What `text` is about: the stems of its words and, in Chinese, its pairs of characters."""
    text = search_key(text)
    words = set(re.findall(r"[a-z]{3,}|\d+", text)) - _COMMON_WORDS
    stems = (re.sub(r"(?<=...)(?:ing|ed|es|er|e|s)$", "", word)[:6] for word in words)
    return frozenset((*stems, *re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)))
