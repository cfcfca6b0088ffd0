"""English spelling patterns that correct a count of the runs of vowels.

Each match of a pattern adds its number, so an exception is a longer pattern with the opposite number. In a pattern,
"#" is the edge of the word, C is a consonant, V is a vowel, [ab] is one letter and (ab|cd) is one of the strings.
"""

VOWELS = "aeiouyéï"  # "é" is never silent, and "ï" always starts a syllable
CONSONANTS = "bcdfghjklmnpqrstvwxz"
READ_AS = {
    "a": "àáâãäåæā",
    "é": "èêē",
    "i": "ìíîī",
    "ï": "ë",
    "o": "òóôõöøœō",
    "u": "ùúûüū",
    "c": "çč",
    "n": "ñ",
    "s": "ßšś",
}

_SUFFIX = "(ly#|ment#|ments#|ful|less|ness)"
_COMPOUND_STARTS = (
    "(some|home|life|time|there|where|safe|base|frame|fire|house|side|care|face|game|line|name|note|stake|state|make|"
    "wide|whole|guide|pipe|space|horse|stone|grave|ice|lime|nine|trade|type|wave|ware|fore|like|else|share|waste|"
    "sauce|gate|fare|white|shake)"
)

PATTERNS = (
    # A final e is silent: make, makes, walked, vague.
    (-1, "Ce[#'] Ce[sd]# [gq]ue(#|s#|d#)"),
    # But not in: table, centre, wanted, places, argue, recipe.
    (+1, "[bcdfgkpstxz]le(#|'|s#|d#) [bct]re(#|s#|d#) [td]ed# [scgxz]e(s|'s)# [cs]hes# argue(#|s#|d#)"),
    (-1, "(#a|heada|stomacha|#ca|#ni)ches# isle(#|s#)"),
    (+1, "(hundr|kindr|#nak|#wick|#rugg|#ragg|#jagg|crook|wretch|belov|#emb|seab|hotb|infrar|watersh)ed#"),
    (+1, "(mayb|recip|#caf|#acn|simil|epitom|hyperbol|catastroph|apostroph|#sesam|karat|coyot|#anim|#genr)e(#|s#)"),
    (+1, "(#nik|#dant|#adob|#jos|#chil|#mont|#saut|apach|#psych)e# (diabet|socrat|angel|#and)es#"),
    # It stays silent inside a word: lately, something.
    (-1, f"[cdfgkmnprstvz]e{_SUFFIX} [aeiuy]le{_SUFFIX} [gq]ue(ly|ness)# #{_COMPOUND_STARTS}[bchkpw]"),
    (+1, "(#re|#de)(ly#|ment) (incre|vehe|#ce)ment(#|s#)"),
    (-1, "#(safe|nine|some|life|home|there)t #(home|life|time|side|guide|base|pipe|wave|ice)l[aio] #wavele"),
    (-1, "#(life|wide|fore|home|time|house|some|live|mile|space|lime|one)s[acehikpt]"),
    (-1, "#(there|where|fire|life|fore|care)f[ior]"),
    (+1, "#forest #onest"),
    (-1, "#(home|some|house|care|life|fore|safe|trade|rose|voice)[gmd][aiour] #here(by|with|to) #beforeh #nonethe"),
    (-1, "#(hence|sales|states|spokes)[fmp] #eyes[it] #(lone|live|like)lih (lone|live)lin #awesome boredom"),
    (-1, "business wednesday #every[bdtw] #evening #(vine|grave)yard vegetab"),
    (-1, "[fgmnprs]ically# (at|ct|st|et)ically# #moreover"),
    # Two vowels in a row are two syllables: media, radio, actual, video, being.
    (+1, "i[aou] u[ao] eo Ving(#|s#|ly#) Vï é[ao] [aeiou]é"),
    # But not in: social, nation, quality, people.
    (-1, "[ct]ia[ln] [cstx]io[nu] [gq]u[ao] gio[nu] shio (ll|n)ion (vi|ni)o(r|ur) [sp]uad suas (ig|q)uing(#|ly#)"),
    (-1, "(as|russ|ers|nes|lays|tunis)ia(#|n|') [rl]lia[mn] rriag valuab juan #diamond nitiativ"),
    (-1, "(georg|californ|ment|ert|ilit|virgin|austral|lvan|lg)ia[#'] (famil|pecul|auxil)iar versial"),
    (-1, "(ital|civil|austral|brazil|belg)ian parlia [lr]egia peop geor [gc]eo[nu] [jl]eopa yeo #geoff giu"),
    (+1, "ganglion #anion christianit [ct]ialit #allian guous guity guab"),
    (+1, "[aeou]y[aiou] [aeou]yer Cy[ao] Cye[rt] Cyi[sz] oye(e|es)#"),
    (-1, "[aeou]ying(#|s#|ly#) (law|saw)yer (can|ken|tan|ton)y[ao] (back|court|ship)yar #(every|some)one(#|')"),
    (+1, "[bcdfghklmnprstvz]ie(r#|rs#|st#) (soc|var|anx|propr|#qu|#d|sobr|#p|sov|notor|#v)iet scien[ct] #client"),
    (+1, "(exper|aud|or|nutr|ingred|grad|recip|amb|obed|#len|exped|#al|#sal|#v)ien tieth #gabriel #fiery"),
    (-1, "(#p|#t|front|sold|cash|glac|prem|caval)ier(#|s#) #priest #conscien"),
    (+1, "(#id|#ar|kor|naus|#corn|#ur|trach|diarrh|panac)ea(#|s#|n#|ns#|') (europ|caribb|ran|chil)ean #ideali"),
    (+1, "creat[eiou] #re(act|alit|aliz|alis|alloc|app|ass|aff|arr|adj|awak) (cer|ether|lin)ea(l|r#|rl|ri|g)"),
    (-1, "creatur"),
    (+1, "theat[er] nucle[aiu] (delin|perm|naus)eat #re(in[cfstv]|imb|ima|ite|igni|u[nsp]|e[mnsvx]) #pre(e[mx]|am)"),
    (-1, "#reins#"),
    (+1, "(mus|petrol|linol)eum (ath|#th|#d)eis[mt] (#d|n)eit[iy] albeit [nc]ui(ty|tie|ne) (#fl|#r|dr)ui[dn] tuit[iy]"),
    (+1, "(fl|stit|congr)uen[ctz] (#cr|#f|#d|sam|man)uel #suici altruis #louis #poe[mt] #(who|whatso)ever"),
    (+1, "#co(opera|ord|e[xrf]|inc|au|ali) (cro|cio)econ #proact chao (mos|arch|pros|jud|#n|ebr)ai[cvs] israel#"),
    (+1, "(her|eg|st)oi[cns] #ai# aort #noah #oasis continuum (#do|#go)er"),
    # A consonant can carry a syllable: rhythm, didn't, boss's.
    (+1, "(s|th)m(#|s#) [dstg]n't [sxz]'s# [cs]h's# [td]'(ll|d)# [dt]'ve# #mc #subtly"),
    # Short forms, and letters that are read by their names.
    (+3, "#etc#"),
    (+2, "#(mr|mrs)# #(fbi|dna|rna|gpu|cpu|fda|nba|irs|hiv|url|mri|nsa|ngo|usb|abc|ibm)#"),
    (+1, "#(uk|ok|eu|ui|usa|api|epa|cia|ceo|ceos|iq|uv|ip)# #(hm|hmm|shh|st|ms|nd|rd|mm)#"),
)
