"""The English words that the rules know, by the part they play. In a list, `_` stands for a space."""

import re
from collections.abc import Iterable
from itertools import groupby


def words(listed: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in listed.split())


def synonyms(listed: str) -> dict[str, str]:
    """From each word of a group such as `mother/mom/mum` to the first."""
    return {word: group.split("/")[0] for group in words(listed) for word in group.split("/")}


def either(choices: Iterable[str]) -> str:
    """A pattern for any one of these whole words, the longest first."""
    ordered = sorted(choices, key=lambda word: (word[0], -len(word), word))
    # Grouped by first letter, so that the engine passes over most words in one step.
    groups = groupby(ordered, key=lambda word: word[0])
    branches = (f"{first}(?:{'|'.join(re.escape(word[1:]) for word in group)})" for first, group in groups)
    return rf"(?:{'|'.join(branches)})(?![\w'-])"


# Grammar

ARTICLES = words("a an the")
DETERMINERS = ARTICLES | words("my our your his her their its some any each every this that these those another no")
PREPOSITIONS = words(
    """about above across after against along around as at before behind below between by during for from in inside
    into like near of off on onto outside over since through to toward towards under until with within without"""
)
NAME_LINKS = words("of the de del della der di du da dos la le van von bin al el es upon &")
COPULAS = words("am is are was were")
MODALS = words("can could may might must shall should will would")
AUXILIARIES = COPULAS | MODALS | words("have has had do does did")
ADVERBS = words(
    """absolutely fully completely especially entirely particularly actually already also always basically both
    currently definitely even eventually finally generally honestly just kind_of kinda lately mainly mostly normally
    now officially often only originally personally quite rarely really recently regularly seriously simply so
    sometimes sort_of still successfully super then totally truly typically usually very pretty a_bit a_little all"""
)
NEGATIONS = words("not never no_longer")
SUBORDINATORS = words("when whenever after before since while once although though even_though because as until")
LEAD_WORDS = words(
    """at in on for during last next this every yesterday today tonight tomorrow recently lately earlier back
    growing_up a_few a_couple a_while a_week a_month a_year two three four five six these_days nowadays over from
    according_to as_of"""
)
POINTERS = words("it its they them their he him his she her hers there here those these this such ones")
LISTENER = words("let's you your yours yourself ya u y'all")

# What is said around a statement

OPENERS = words(
    """ah as_for_me though alright also and anyway anyways aw aww besides btw but by_the_way definitely exactly
    for_the_record fyi funny_enough good_news guess_what haha hello hey hi hmm honestly however in_fact
    just_so_you_know keep_in_mind_that lol luckily nah nope note_that oh ok okay personally please ps remember_that so
    speaking_of_which thank_you thanks then totally ugh um unfortunately whoa wow yay yeah yep yes yup you_know
    big_news sadly don't_forget_that don't_forget heads_up for_context i_should_mention_that i_forgot_to_mention_that
    i_wanted_to_let_you_know_that just_to_let_you_know"""
)
# These can also start a name, as in "Great Britain".
EXCLAMATIONS = words("awesome cool great like no note plus remember reminder sure well")
CORRECTING_OPENERS = words(
    """actually correction update sorry oops wait scratch_that turns_out it_turns_out change_of_plan change_of_plans
    these_days nowadays now now_that quick_update"""
)
QUESTION_WORDS = words("how what what's why where's who's how's any_idea any_ideas any_tips any_advice")
UNREAL = words(
    """if unless would wouldn't could couldn't might maybe perhaps probably possibly wish suppose supposing imagine
    pretend hypothetically whether hopefully should shouldn't apparently supposedly allegedly dreamt dreamed assuming
    may_be"""
)
MAKE_BELIEVE = words(
    """imagine pretend suppose let's_say let's_pretend let's_imagine hypothetically role-play roleplay what_if assume
    act_as say_I say_that in_my_dream in_the_game in_this_story in_my_story in_my_novel in_another_life
    in_an_ideal_world let's_play my_character two_truths I_had_a_dream for_example for_instance"""
)
JOKES = words("just_kidding only_kidding i'm_kidding kidding just_joking only_joking i'm_joking jk yeah_right /s 🙄")
QUOTING = words(
    """said says wrote writes replied texted told_me asked quote translate proofread rewrite rephrase summarize
    summarise email letter message lyrics poem story essay article review draft sentence text transcript post
    example bio caption tweet grammar fix_this correct_this from_my"""
)
CHANGE_MARKS = words("any_more anymore now nowadays these_days instead from_now_on no_longer after_all")
TRAILERS = CHANGE_MARKS | words(
    """a_lot so_much very_much too as_well though again actually lol haha btw by_the_way currently right_now at_all
    at_the_moment for_now you_know already recently lately completely entirely altogether please"""
)

# Verbs. A regular verb is listed by its stem; an irregular one as stem/past/participle.

IRREGULAR_VERBS = words(
    """be/was/been be/were/been beat/beat/beaten become/became begin/began/begun break/broke/broken bring/brought
    build/built buy/bought catch/caught choose/chose/chosen come/came cost/cost cut/cut do/did/done draw/drew/drawn
    drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought find/found
    fly/flew/flown forget/forgot/forgotten get/got/gotten give/gave/given go/went/gone grow/grew/grown hang/hung
    have/had hear/heard hit/hit hold/held hurt/hurt keep/kept know/knew/known lead/led learn/learnt leave/left
    lend/lent let/let lose/lost make/made mean/meant meet/met pay/paid put/put quit/quit read/read ride/rode/ridden
    rise/rose/risen run/ran say/said see/saw/seen sell/sold send/sent set/set shoot/shot sing/sang/sung sit/sat
    sleep/slept speak/spoke/spoken spell/spelt spend/spent stand/stood steal/stole/stolen swim/swam/swum
    take/took/taken teach/taught tell/told think/thought throw/threw/thrown understand/understood wake/woke/woken
    wear/wore/worn win/won write/wrote/written blow/blew dig/dug forgive/forgave/forgiven freeze/froze/frozen
    hide/hid/hidden ring/rang/rung seek/sought shake/shook/shaken tear/tore deal/dealt"""
)
REGULAR_VERBS = words(
    """accept add adopt adore agree aim apply appreciate arrive ask attend avoid bake believe belong book border call
    cancel celebrate change charge check close coach collect commute complete compose consider contain cook create
    dance date decide decrease delay depend design despise detest develop die direct discover dislike divorce drop
    earn employ end enjoy expire explore finish fire fix focus follow graduate guess handle hate help hike hire hope
    host implement improve include increase intend invent join land launch like listen live loathe look love lower
    maintain manage marry mention mentor miss move need offer open operate organize own paint pass perform pick plan
    play postpone practice practise prefer prepare produce promote publish push raise receive recommend reduce
    relocate remember rename rent report represent require reschedule resign retire return save seem serve share shift
    sign smoke sound start stay stop struggle study suggest support switch talk train travel try turn update upgrade
    use visit volunteer wait walk want watch weigh wonder work worry extend bump migrate
    rebook slip downgrade transfer vape jog meditate knit"""
)
STATE_VERBS = words(
    "am learn live work love like hate prefer enjoy speak own have use drive study teach want need do_not don't"
)
# To be doing one of these is no passing matter.
LASTING_VERBS = STATE_VERBS | words("train rent")
# A message may open with one of these and leave out its "I".
DIARY_VERBS = words(
    """adopted settled attended bought finished joined met moved quit started switched visited went signed_up relocated
    graduated gave_up broke_up upgraded_to changed_my sold_my sold_our sold_the got_a_new got_laid_off got_fired
    swapped_my swapped_the traded_in ditched got_married got_engaged got_promoted"""
)
LIKING = words("like love enjoy adore")
DISLIKING = words("hate dislike detest loathe despise")
SAYING = words("say tell think claim believe guess ask wonder joke hope seem sound suspect reckon hear mean")
# Talk about the talk, and passing feelings: true for a moment and of no use later.
CHATTER = SAYING | words(
    """agree appreciate bet feel know understand see need remember forget realize realise admire assume expect doubt
    apologize promise swear thank let check wait look_forward notice worry mention figure get_it make_sure
    keep_in_mind"""
)
PONDERING = words(
    """understand figure decide know see make ensure find get verify check confirm learn_how think do calculate
    wrap"""
)
MANY_VALUED_VERBS = (
    LIKING
    | DISLIKING
    | words(
        """have own know visit meet want need use eat drink read write watch collect include contain support offer sell
    make help run manage teach study border produce buy avoid handle maintain require take recommend suggest"""
    )
)
STEM_PARTICIPLES = words("come become run")
MILESTONES = words("graduate die retire pass")
LIGHT_VERBS = words("be have do make give bring keep help mean take get go come look feel let need want put hold show")
HAPPENING_VERBS = words(
    """visit go meet attend call buy come travel fly arrive leave get give take send help adopt start finish recommend
    suggest offer share invite join win lose have make see pass"""
)
ONCE_ONLY = words(
    """born die located based headquartered situated priced named called scheduled due cost weigh expire open close"""
)
RESCHEDULING = words(
    """move push change reschedule postpone shift delay bump bring extend update switch set increase decrease raise
    lower reduce drop rise go cut rename reset fall grow improve rebook slip upgrade downgrade migrate"""
)
INSTRUCTING = words(
    """add address answer ask avoid be call check cite confirm convert explain format give highlight include keep list
    mention offer prefer provide put recommend refer remind reply respond run send show speak specify start suggest
    summarize summarise tell use write commit push delete apologize apologise display present break end assume
    annotate book build change comment create deploy document edit follow import indent install label lint log
    merge name note open order print quote read rebase remove rename return review round save schedule share sign sort
    spell squash state test translate treat update validate verify warn wrap"""
)
REPLYING = words("answer reply respond speak write talk")

# People and things

ONE_EACH = synonyms(
    """mother/mom/mum/mommy/mama father/dad/daddy/papa spouse/wife/husband/hubby
    partner/girlfriend/boyfriend/fiance/fiancee manager/boss/supervisor/line_manager doctor/gp dentist therapist
    landlord/landlady accountant lawyer advisor/adviser vet best_friend team_lead"""
)
SEVERAL_EACH = synonyms(
    """sister/sis brother/bro sibling son daughter child/kid baby friend/buddy/pal colleague/coworker/co-worker cousin
    aunt uncle niece nephew grandmother/grandma/granny grandfather/grandpa grandson granddaughter neighbor/neighbour
    roommate/flatmate mentor mentee teacher coach student client teammate classmate assistant parent dog/puppy/pup
    cat/kitten/kitty pet rabbit hamster parrot turtle snake horse"""
)
RELATIONS = ONE_EACH | SEVERAL_EACH
# One may have several of these, each for another purpose: "my eye doctor", "my tax lawyer".
SPECIALISTS = words("doctor therapist lawyer advisor accountant manager")
KIN_NAMES = words("mom mum dad grandma grandpa granny")
GROUPS = words("family fam kids children parents siblings friends grandparents team dogs cats pets")
POSSESSIONS = words("car bike bicycle motorbike truck house flat apartment boat laptop phone piano guitar garden")
TRAITS = synonyms(
    """name/full_name/first_name surname/last_name/family_name nickname age birthday/date_of_birth/birth_date pronouns
    time_zone/timezone occupation/job/job_title/title/role/profession/position employer/company/workplace
    home/city/location hometown/home_town native_language/first_language/mother_tongue blood_type height weight salary
    shoe_size major phone/phone_number/number/mobile/mobile_number/cell/cell_number/cell_phone_number/telephone_number
    email/email_address/e-mail/e-mail_address address/home_address/mailing_address/street_address/postal_address"""
)
CONTACTS = words("phone email address")
CORE_ATTRIBUTES = words(
    """name surname nickname age birthday pronouns time_zone occupation employer home hometown native_language diet
    allergy language spouse partner marital_status like prefer favorite preferred"""
)
# Nouns whose value is worth keeping even when it is an ordinary word: "The wifi name is bluebird".
LABELS = words(
    """name dream hobby passion codename username handle id title color colour size branch version language framework
    editor database status theme model brand format provider host server region currency capital goal topic venue
    location ssid network"""
)
OFFICES = words("ceo cto cfo president prime_minister minister mayor governor chancellor king queen director secretary")
SEVERAL_VALUED = words("hobby goal dream passion interest skill allergy member example")
APPOINTMENTS = words(
    """meeting appointment call interview flight train exam test class lesson session party wedding dinner lunch
    standup review demo launch deadline presentation workshop conference trip reservation booking game concert
    release"""
)
OCCUPATIONS = words(
    """accountant actor actress architect artist assistant athlete attorney author baker banker barista carpenter
    cashier ceo cfo chef coach consultant cook counselor cto dancer dentist designer developer director doctor driver
    editor electrician engineer entrepreneur farmer firefighter founder freelancer instructor intern janitor lawyer
    lead lecturer librarian manager mechanic midwife musician nurse officer paramedic photographer pilot plumber
    producer professor programmer researcher soldier student surgeon teacher technician trainer translator tutor vet
    waiter waitress writer analyst biologist chemist economist journalist pharmacist physicist psychologist
    receptionist scientist specialist therapist physician administrator recruiter painter"""
)
DIETS = words("vegetarian vegan pescatarian pescetarian keto paleo carnivore omnivore flexitarian")
MARITAL_STATES = words("married single divorced engaged widowed separated")
# These look like names, and follow "is" as names do.
PEOPLES = words(
    """American Australian Brazilian British Canadian Chinese Danish Dutch English Filipino Finnish French German Greek
    Indian Irish Italian Japanese Korean Mexican Nigerian Norwegian Pakistani Polish Portuguese Russian Scottish Spanish
    Swedish Swiss Thai Turkish Ukrainian Vietnamese Welsh African Asian European Buddhist Catholic Hindu Jewish
    Muslim"""
)
COLOURS = words("black white grey gray silver red orange yellow green blue purple pink brown gold")
NUMBER_WORDS = words("one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred")
DAYS = words("monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight yesterday")
MONTHS = words(
    """january february march april may june july august september october november december jan feb apr jun jul aug
    sep sept oct nov dec"""
)

SAME_WORDS = synonyms("favorite/favourite/fav/fave/go-to color/colour movie/film food/dish band/group show/series")
SAME_THINGS = synonyms("editor/ide/code_editor/text_editor database/db")
CROWD = words("friend colleague neighbor cousin client student classmate teammate")

# Words that say little

PRAISE_AND_BLAME = words(
    "good keen bad great terrible awful poor decent slow fast careful nervous avid amateur aspiring former volunteer"
)

FEELINGS = words(
    """hooked mesmerized glad happy sure unsure excited proud grateful thankful sorry curious worried nervous stoked
    thrilled pumped lucky blessed amazed impressed confused stuck here there back fine good great ok okay well ready
    keen eager hopeful certain confident determined inspired motivated tired hungry busy bored aware able concerned
    stressed anxious overwhelmed looking down up done supposed afraid_that right wrong positive open torn psyched
    honored touched moved blown"""
)
VAGUE = FEELINGS | words(
    """top laugh amount closer solution cause week weeks month months year years ago now learn laughing appointment
    happening adventure turnout setback course fan huge exciting bad about stumped goals sense impact honest itself
    thing things stuff something anything everything nothing someone anyone everyone lot lots bit time times way ways
    day days best better much more most many few some all one other others new next last nice awesome amazing cool fun
    blast idea ideas point question questions help trouble problem problems issue issues difference look try go going
    shot chance moment moments experience journey life support part kind sort out away forward soon yet ever been get
    do make keep be have hard tough big little special wonderful beautiful incredible fantastic really so very too
    just and or but not me myself us what how pic picture photo feeling progress sense mind start same own doubt
    updated posted following code error like wait far work alright though ages news share similar usual whole win
    surge energy purpose somewhere important positivity positive freedom cheers asking kinds hurdles plenty company
    each ton tons busy intrigued structure sound option options suggestion suggestions details effort pushing staying
    basics mistake sure thought thoughts lately recently real crazy tough rough even yet together again doing making
    getting keeping working trying having being off quite such self difficult easy interesting perfect
    resources distance snag major epic spots funny story stories tell"""
)
# After a bare "the", these mean one that only the conversation can identify.
CONTEXT_BOUND = words(
    """event process tournament team group character lesson cause collection painting article magazine project game
    match bet win results time"""
)
NOT_SUBJECTS = (DETERMINERS | POINTERS | LISTENER | PREPOSITIONS | QUESTION_WORDS) | words(
    """never feels makes means while because although since here's there's everybody nobody somebody everyone someone
    anyone everything nothing something anything who which where when sounds looks seems can thanks congrats let let's
    gotta hope check take talk none both either neither whatever glad just keep got been all one so not do"""
)
# Ordinary nouns that often open a sentence, where a capital letter does not make them names.
COMMON_NOUNS = (VAGUE | DAYS) | words(
    """nature art music family love people friends dogs animals pets kids books dance yoga exercise food success
    kindness community education change"""
)
