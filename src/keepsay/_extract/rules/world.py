"""The little that the rules know of the world: which names are products, places or clubs."""

from keepsay._extract.claims import key_of
from keepsay._extract.rules.lexicon import words

# A person tends to have one of each sort, so to switch to another is to leave the last.
_PRODUCTS = {
    "car": words(
        """audi bmw byd chevrolet chevy citroen dacia fiat ford honda hyundai jaguar jeep kia lexus mazda mercedes
        mitsubishi nissan opel peugeot polestar porsche renault rivian skoda subaru tesla toyota vauxhall volkswagen
        volvo vw prius corolla camry civic"""
    ),
    "handset": words("iphone pixel galaxy android oneplus fairphone"),
    "laptop": words("macbook thinkpad chromebook zenbook"),
    "editor": words("vim neovim emacs vscode vs_code sublime intellij pycharm webstorm cursor zed helix eclipse"),
    "database": words("postgres postgresql mysql mariadb sqlite mongodb mongo dynamodb cockroachdb sql_server"),
    "browser": words("chrome firefox safari brave vivaldi"),
}
_SORTS = {name: sort for sort, names in _PRODUCTS.items() for name in names}
# Words that may follow a product's name in the name of a model. Any word may follow a car's make.
_MODELS = words("pro max air mini plus ultra xl fold flip carbon text idea phone s a e x t m se")

# What one moves to without moving house.
NOT_HOMES = frozenset(_SORTS) | words(
    """python java javascript typescript rust go golang kotlin swift ruby scala elixir php c c# c++ react vue angular
    svelte django flask rails node linux ubuntu debian fedora arch windows mac macos ios redis kafka snowflake docker
    kubernetes terraform aws azure gcp heroku vercel netlify cloudflare firebase supabase tailwind git github gitlab
    jira linear notion obsidian slack teams zoom signal whatsapp telegram discord bluesky mastodon instagram gmail
    outlook fastmail excel figma spotify netflix verizon vodafone marketing sales finance engineering product design
    support operations legal hr it qa research accounting accounts"""
)
SOFTWARE = words(
    """api app apps auth backend browser bug bugs code codebase coding database deploys editor framework frontend
    hosting library plugin repo server servers stack subscription tests tooling"""
)
# What one joins, or is at, without working there.
NOT_WORKPLACES = words(
    """Club Gym Fitness Society Choir Chorus Orchestra Church Team League Forum Band Party Association Anonymous
    Runners Scouts Toastmasters Rotary Mensa CrossFit Weight_Watchers WeightWatchers AA YMCA Parkrun Facebook Twitter
    Instagram TikTok Threads Bluesky Mastodon Reddit LinkedIn Tinder Bumble Hinge Discord Strava Duolingo Goodreads"""
)
VENUES = words(
    """Airport Station Terminal Gate Park Square Beach Cafe Café Bar Restaurant Hotel Mall Museum Zoo Starbucks Costco
    Heathrow Gatwick Schiphol JFK LAX SFO"""
)
NOT_PLACES = words(
    """home work noon night nights days midnight dawn school bed town fear peace hope denial college management sales
    remote fun free"""
)
# These are places even when they are written without a capital.
CITIES = words(
    """amsterdam athens atlanta auckland austin bangalore bangkok barcelona beijing berlin birmingham boston bristol
    brooklyn brussels budapest cairo chicago copenhagen dallas delhi denver dubai dublin edinburgh glasgow hamburg
    helsinki houston istanbul jakarta lagos leeds lisbon london los_angeles madrid manchester manila melbourne miami
    milan montreal moscow mumbai munich nairobi new_york nyc oslo paris philadelphia portland porto prague rome
    san_diego san_francisco seattle seoul shanghai singapore stockholm sydney tokyo toronto vancouver vienna warsaw
    zurich"""
)
# To live in a country is not to have left one's town.
COUNTRIES = words(
    """america argentina australia austria belgium brazil britain canada chile china colombia denmark egypt england
    europe finland france germany greece india indonesia ireland israel italy japan kenya korea mexico netherlands
    new_zealand nigeria norway pakistan poland portugal russia scotland south_africa spain sweden switzerland thailand
    turkey uk ukraine united_kingdom united_states us usa vietnam wales"""
)


def sort_of(product: str) -> str:
    """Such as "car" for "a Honda Jazz". Empty for an unknown name, and for "an iPhone case"."""
    tokens = [token for token in key_of(product).split() if not token[0].isdigit()]
    for length in (2, 1):
        if sort := _SORTS.get(" ".join(tokens[:length])):
            is_model = sort == "car" and not product.rpartition(" ")[2].islower()
            return sort if is_model or _MODELS.issuperset(tokens[length:]) else ""
    return ""
