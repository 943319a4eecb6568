"""The shapes of the chord books, from the low E string. Each is given for one chord, by its symbol."""

# These use open strings, so they serve only the chord that is named.
OPEN = {
    "C": "x32010", "A": "x02220", "G": "320003", "E": "022100", "D": "xx0232",
    "Am": "x02210", "Em": "022000", "Dm": "xx0231",
    "C7": "x32310", "A7": "x02020", "G7": "320001", "E7": "020100", "D7": "xx0212", "B7": "x21202",
    "Cmaj7": "x32000", "Amaj7": "x02120", "Gmaj7": "320002", "Emaj7": "021100", "Dmaj7": "xx0222", "Fmaj7": "xx3210",
    "Am7": "x02010", "Em7": "020000", "Dm7": "xx0211",
    "C6": "x32210", "A6": "x02222", "G6": "320000", "E6": "022120", "D6": "xx0202",
    "Am6": "x02212", "Em6": "022020", "Dm6": "xx0201",
    "Csus4": "x33011", "Asus4": "x02230", "Gsus4": "3x0013", "Esus4": "022200", "Dsus4": "xx0233",
    "Asus2": "x02200", "Dsus2": "xx0230", "Csus2": "x30013", "Fsus2": "xx3011",
    "A7sus4": "x02030", "E7sus4": "020200", "D7sus4": "xx0213",
    "Cadd9": "x32030", "Aadd9": "x02420", "Gadd9": "320203", "Eadd9": "022102", "Em(add9)": "022002",
    "E9": "020102", "Em9": "020002", "Am(maj7)": "x02110", "Em(maj7)": "021000", "Dm(maj7)": "xx0221",
    "Am7b5": "x0101x", "Dm7b5": "xx0111", "Ddim7": "xx0101", "Ddim": "xx0131", "Adim": "x0121x",
    "E5": "022xxx", "A5": "x022xx", "D5": "xx023x",
    "C/E": "032010", "C/G": "332010", "C/B": "x22010", "G/B": "x20003", "G/D": "xx0003", "G/F#": "2x0003",
    "G/F": "1x0003", "D/F#": "2x0232", "D/A": "x00232", "D/C": "x30232", "A/C#": "x42220", "A/E": "002220",
    "A/G": "3x2220", "E/B": "x22100", "F/A": "x03211", "Am/G": "3x2210", "Am/E": "002210", "Am/C": "x32210",
    "Am7/G": "302010", "Em/G": "322000", "Em/B": "x22000", "Em/D": "xx0000", "Dm/A": "x00231", "Dm/C": "x30231",
    "D7/F#": "2x0212", "G7/B": "x20001",
}  # fmt: skip

# These slide along the neck to any root. Most chords have one with its root on the E string, and one on the A string.
MOVABLE = {
    "G": "355433", "C": "x35553", "Gm": "355333", "Cm": "x35543",
    "G7": "353433", "C7": "x35353", "Gm7": "353333", "Cm7": "x35343", "Gmaj7": "3x443x", "Cmaj7": "x35453",
    "G6": "3x243x", "C6": "x3x253", "Gm6": "3x233x", "Cm6": "x3x243", "Gm(maj7)": "354333", "Cm(maj7)": "x35443",
    "Gm7b5": "3x332x", "Cm7b5": "x3434x", "Gdim7": "3x232x", "Cdim7": "x3424x", "Edim7": "xx2323",
    "Cdim": "x3454x", "Edim": "xx2353", "Caug": "x3211x", "Faug": "xx3221",
    "Gsus4": "355533", "Csus4": "x35563", "Csus2": "x35533", "Esus2": "xx2452", "G5": "355xxx", "C5": "x355xx",
    "G7sus4": "353533", "C7sus4": "x35363", "G9sus4": "3x321x", "C9sus4": "x33333", "G13sus4": "3x355x",
    "G9": "353435", "C9": "x3233x", "Gm9": "353335", "Cm9": "x3133x", "Cmaj9": "x3243x", "Fmaj9": "xx3253",
    "G11": "3x321x", "C11": "x33333", "Gm11": "3x331x", "Cm11": "x3x341",
    "G13": "3x345x", "C13": "x3x355", "Gm13": "3x335x", "Gmaj13": "3x445x",
    "C6/9": "x3223x", "Cm6/9": "x3123x", "Fadd9": "xx3213", "Fm(add9)": "xx3113",
    "C7b9": "x3232x", "F7b9": "xx3242", "C7#9": "x3234x", "G7#5": "3x344x", "C7#5": "x3x354", "G7b13": "3x344x",
    "G7b5": "3x342x", "C7b5": "x3435x", "G7#11": "3x342x", "Gmaj7#11": "3x442x", "G7alt": "3x344x", "C7alt": "x3234x",
    "E/G#": "4x245x", "Bb/D": "x5333x", "F/C": "x33211", "C/G": "335553", "Cm/G": "335543", "Dm/F": "xx3231",
    "Bm/D": "x5443x", "F/G": "3x321x", "Bb/C": "x33331",
}  # fmt: skip
