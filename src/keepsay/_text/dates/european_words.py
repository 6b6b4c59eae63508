"""What locale data lacks of Spanish, German, French and Portuguese: numbers, inflections and the words between.

Words are folded, as the patterns read them. A slash parts the forms of one word, and `_` stands for a space.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from keepsay._text.dates.tense import Tense, by_verbs


@dataclass(frozen=True, kw_only=True)
class Words:
    # Lists of words: from one upwards; for "last", "this" and "next"; for "early", "mid" and "late".
    numbers: str
    which: str
    thirds: str
    # Further words of the kinds that the locale has.
    named: dict[str, tuple[str, int]]
    units: dict[str, str]
    sides: dict[str, int]
    # Patterns.
    article: str
    of: str
    ordinal: str
    few: str
    leads_month: str
    leads_year: str
    habit: str
    other_meaning: str
    range_lead: str
    range_link: str
    open_ends: dict[Literal["before", "after", "since"], str]
    tense: Callable[[str, str], Tense]
    capitalises_nouns: bool = False


SPANISH = Words(
    numbers="un/uno/una/primero dos/un_par_de tres cuatro cinco seis siete ocho nueve diez once doce trece catorce "
    "quince dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres veinticuatro veinticinco "
    "veintiseis veintisiete veintiocho veintinueve treinta treinta_y_uno",
    which="pasado/pasada/ultimo/ultima/ultimos/ultimas/pasados/pasadas este/esta "
    "proximo/proxima/proximos/proximas/que_viene/entrante",
    thirds="principios/principio/inicios/comienzos mediados finales/final/fines/fin",
    named={"antier": ("day", -2), "antes de ayer": ("day", -2), "anoche": ("day", -1), "pasado manana": ("day", 2)}
    | dict.fromkeys(("esta manana", "esta tarde", "esta noche"), ("day", 0)),
    units={"fin de semana": "weekend", "finde": "weekend", "trimestre": "quarter"},
    sides={"en": 1},
    article="(?:el|la|los|las) ",
    of="del? ",
    ordinal=r"\.?[º°]|ro|er",
    few="unos|unas|unos pocos|varios|varias",
    leads_month="en|de|desde|hasta|para|entre|durante|a|y",
    leads_year="en|en el|ano|desde|hasta|entre|durante|para",
    habit="cada|todos los|los|un",
    other_meaning=r"(?:la|una|cada|media|aquella|esa|misma) manana|hoy (?:en )?dia|hoy por hoy",
    range_lead="entre|desde|del?",
    range_link="y|hasta|al?",
    open_ends={"before": "antes del?", "after": "despues del?", "since": "desde|a partir del?"},
    tense=by_verbs(
        clause_end=r"[,;:]|\b(?:y|pero|porque|aunque|que)\b",
        ahead=r"\b(?:voy|vas|va|vamos|van|es|son|tengo|tenemos|quiero|empiez[oa]|salgo|vuelvo|"
        r"\w*(?:ar|er|ir|dr)(?:é|ás?|án|emos))\b",
        past=r"\b(?:fui|fue|fuimos|era|estaba|había|hubo|hice|hizo|hicimos|vi|vino|dijo|(?:es)?tuv\w+|desde|"
        r"(?:he|has|ha|hemos|han) \w+[ai]do|"
        r"(?!qué|café|bebé|josé|aquí|allí|así|ahí)\w{2,}(?:é|ó|í|aron|ieron|aste|iste))\b",
        towards=r"\bpara ",
    ),
)
GERMAN = Words(
    numbers="ein/einem/einer/ersten/erster zwei/zweiten drei/dritten vier funf sechs sieben acht neun zehn elf zwolf "
    "dreizehn vierzehn funfzehn sechzehn siebzehn achtzehn neunzehn zwanzig",
    which=" ".join(
        "/".join(stem + ending for stem in stems.split() for ending in ("e", "en", "em", "er", "es"))
        for stems in ("letzt vergangen vorig", "dies", "nachst kommend")
    ),
    thirds="anfang mitte ende",
    named={"vorletzte woche": ("week", -2), "ubernachste woche": ("week", 2), "vorletztes jahr": ("year", -2)},
    units={"tage": "day", "monate": "month", "monats": "month", "jahre": "year", "jahres": "year"}
    | {"wochenende": "weekend", "quartal": "quarter"},
    sides={},
    article="(?:der|den|dem|des|die|das) ",
    of="(?:der|des) ",
    ordinal=r"\.",
    few="ein paar|einigen|wenigen",
    leads_month="im|seit|ab|bis|von|zwischen|und|fur|vor|nach|anfang|mitte|ende|monat",
    leads_year="jahre?|seit|ab|bis|zwischen|anfang|mitte|ende|in",
    habit="jeden|jedem|einem|einen|immer|immer am",
    other_meaning=r"(?:guten|am|jeden|den|einen|diesen|nachsten|fruhen|schonen|heute|gestern|\w+tag|mittwoch) morgen",
    range_lead="zwischen|vo[nm]",
    range_link="und|bis(?: zum)?",
    open_ends={"before": "vor", "after": "nach", "since": "seit|ab"},
    tense=by_verbs(
        clause_end=r"[,;:]|\b(?:und|aber|weil|denn|dass)\b",
        ahead=r"\b(?:werde|wirst|wird|werden|will|wollen|muss|müssen|möchte|fliege|fahre|beginnt|findet)\b|"
        r"\b(?:ist|sind) (?:am |im )?\Z",
        past=r"\b(?:war|waren|warst|hatten?|wurden?|gingen|ging|kam|kamen|gab|seit|besucht|passiert|"
        r"(?:an|auf|aus|ab|ein|um|mit|zurück)?ge(?!gen\b|ht\b|hen\b|ben\b|plant)\w{2,}(?:t|en))\b",
        towards=r"\bfür ",
    ),
    capitalises_nouns=True,
)
FRENCH = Words(
    numbers="un/une/premier deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize "
    "dix-sept dix-huit dix-neuf vingt",
    which="dernier/derniere/derniers/dernieres/passe/passee ce/cet/cette/ces "
    "prochain/prochaine/prochains/prochaines/a_venir",
    thirds="debut mi fin",
    named=dict.fromkeys(("ce matin", "cet apres-midi", "ce soir"), ("day", 0)),
    units={"annee": "year", "annees": "year", "week-end": "weekend", "weekend": "weekend", "trimestre": "quarter"},
    sides={},
    article="(?:(?:le|la|les) |l')",
    of="(?:de |du |d')",
    ordinal="er",
    few="quelques|plusieurs",
    leads_month="en|de|d|depuis|pour|entre|et|a|des|avant|apres|debut|mi|fin",
    leads_year="en|annee|depuis|entre|avant|apres|debut|fin",
    habit="chaque|tous les|un",
    other_meaning=r"(?:bin|ist|sind|ich|wir) hier",
    range_lead="entre|depuis|de|du",
    range_link="et|au?|jusqu'(?:au?|en)",
    open_ends={"before": "avant", "after": "apres", "since": "depuis|a partir d[eu]"},
    tense=by_verbs(
        clause_end=r"[,;:]|\b(?:et|mais|car|que)\b",
        ahead=r"\b(?:vais|vas|va|allons|allez|vont|dois|pars|commence|\w*(?:er|ir|dr|ur)(?:ai|as?|ons|ez|ont))\b|"
        r"\best (?:en )?\Z",
        past=r"\b(?:étai[st]|étions|avai[st]|depuis|(?:ai|as|a|avons|avez|ont|suis|es|est|sommes|êtes|sont)(?:-\w+)? "
        r"(?:(?:pas|bien|déjà) )?(?!prévu)(?:\w+(?:ée?s?|ie?s?|ue?s?)|fait|dit|écrit))\b",
        towards=r"\bpour ",
    ),
)
PORTUGUESE = Words(
    numbers="um/uma/primeiro dois/duas tres quatro cinco seis sete oito nove dez onze doze treze catorze/quatorze "
    "quinze dezesseis/dezasseis dezessete/dezassete dezoito dezenove/dezanove vinte",
    which="passado/passada/ultimo/ultima/ultimos/ultimas este/esta/neste/nesta/deste/desta/esse/essa/nesse/nessa "
    "proximo/proxima/proximos/proximas/que_vem",
    thirds="inicio/comeco meados final/fim",
    named={"depois de amanha": ("day", 2)} | dict.fromkeys(("esta manha", "esta tarde", "esta noite"), ("day", 0)),
    units={"fim de semana": "weekend", "final de semana": "weekend", "trimestre": "quarter"},
    sides={"daqui a": 1, "dentro de": 1, "faz": -1},
    article="(?:n?[oa]s?) ",
    of="d[eoa] ",
    ordinal=r"\.?[º°]",
    few="uns|umas|alguns|algumas|poucos",
    leads_month="em|de|desde|ate|para|entre|durante|a|e",
    leads_year="em|ano|ano de|desde|ate|entre|durante|para",
    habit="cada|toda|todo|um|uma",
    other_meaning=r"hoje em dia|rio de janeiro",
    range_lead="entre|desde|de",
    range_link="e|ate|a",
    open_ends={"before": "antes d[eoa]", "after": "depois d[eoa]|apos", "since": "desde|a partir d[eoa]"},
    tense=by_verbs(
        clause_end=r"[,;:]|\b(?:e|mas|porque|que)\b",
        ahead=r"\b(?:vou|vai|vamos|vão|é|tenho|temos|quero|começa|\w*(?:ar|er|ir)(?:ei|ás?|ão|emos))\b",
        past=r"\b(?:fui|foi|fomos|foram|era|estava|tinha|(?:es)?t[ie]ve|fiz|fez|vi|veio|disse|desde|"
        r"(?!estou|museu)\w{3,}(?:ei|ou|eu|iu|aram|eram|iram))\b",
        towards=r"\bpara ",
    ),
)
WORDS = {"es": SPANISH, "de": GERMAN, "fr": FRENCH, "pt": PORTUGUESE}
