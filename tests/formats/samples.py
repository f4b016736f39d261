"""Small invented files in each format."""

CMA = """\
66666 0000    3 0001 0000 0 6 Irma                               20110729
1959123118 0  81 1795 1004       0
1960010100 2  85 1805  998      20   15
1960010106 9  90 1812  996      18
66666 0000    2 0001 0000 0 6 Irma(-)1                           20110729
1960010100 1  86 1805 1000      12
1960010106 1  91 1812 1000      12
66666 0000    1 0002 7127,7128 0 6                               20110729
1960060100\t4\t200\t1300\t960\t40
"""
JMA = """\
66666 5101  002      5101 0 6                                   19901017
51021906 002 2 200 1385 1010
51021912 002 6 200 1805 1008
66666 1501  002 0001 1501 0 6             MEKKHALA              20150217
15011300 002 2 087 1429 1006     000
15011306 002 5 085 1424  970     070     00000 0000 80210 0150         #
"""
_RADII = ", -999" * 12
HURDAT2 = f"""\
AL092021,                IDA,      3,
20210826, 1200,  , TD, 16.5N,  78.9W, -99, -999{_RADII},
20210826, 1800,  , TS, 17.4N,  79.5W,  35, 1006{_RADII}
20210826, 2325, L, HU, 18.3N,  80.2W,  70,  988{_RADII},   20
CP012015,            UNNAMED,      1,
20150712, 0000,  , EX, 13.0N, 179.0E,  45,  999{_RADII}, -999
"""
_MORE = "    0,    0,    0,    0, 1008,  150,  60,  40,   0,   L,   0,    ,   0,   0,"
BDECK = f"""\
AL, 09, 2021082612,   , BEST,   0, 165N,  789W,   0,    0, TD,   0,    ,{_MORE}     INVEST, M,
AL, 09, 2021082618,   , BEST,   0, 174N,  795W,  35, 1006, TS,  34, NEQ,{_MORE}       NINE, M,
AL, 09, 2021082623, 25, BEST,   0, 183N,  802W,  70,  988, HU,  34, NEQ,{_MORE}        IDA, M,
AL, 09, 2021082623, 25, BEST,   0, 183N,  802W,  70,  988, HU,  50, NEQ,{_MORE}        IDA, M,
AL, 09, 2021082700,   , BEST,   0, 184N,  803W
AL, 09, 2021082706,   , BEST,   0,   0N,    0W,  20
"""
ADECK = f"""\
AL, 09, 2021082700, 01, CARQ,  -6, 174N,  795W,  35,    0, TS,  34, AAA,{_MORE}       NINE,  ,
AL, 09, 2021082700, 01, CARQ,   0, 183N,  802W,  40, 1004, TS,  34, NEQ,{_MORE}       NINE, M,
AL, 09, 2021082700, 01, CARQ,   0, 183N,  802W,  40, 1004, TS,  50, NEQ,{_MORE}       NINE, M,
AL, 09, 2021082700, 03, SHF5,  24,   0N,    0W,  60,    0,   ,   0,
AL, 09, 2021082700, 03, DSHP,  24,    0,     0,  65,    0, XX,
AL, 09, 2021082700, 03, CLP5,  24, 220N,  840W,   0,    0
AL, 09, 2021082700, 03, XTRP,  24,   0N,  850W
AL, 09, 2021082706, 01, CARQ,  -6, 185N,  804W,  45,    0, TS,  34, AAA,{_MORE}        IDA,  ,
"""
TABLE = """\
storm_id,name,basin,time,lat,lon,wind (kt),pressure,status
0901,Ida,NA,2021-08-26 12:00:00,16.5,-78.9,30,1006,TD
0901,Ida,NA,2021-08-26 18:00:00,17.4,-79.5,35,,TS
0502,Cody,SP,2021-12-31 18:00:00,-25.25,179.5,50,987,TS
0502,Cody,SP,2022-01-01 00:00:00,-26.1,-179.6,,990,EX
"""
IBTRACS = """\
SID,SEASON,BASIN,NAME,ISO_TIME,LAT,LON,TRACK_TYPE,IFLAG,USA_LAT,USA_LON,USA_STATUS,USA_WIND,USA_PRES,\
BOM_LAT,BOM_LON,BOM_TYPE,BOM_WIND,BOM_PRES
 ,Year, , , ,degrees_north,degrees_east, , ,degrees_north,degrees_east, ,kts,mb,degrees_north,degrees_east,1,kts,mb
A,2021,NA,IDA,2021-08-26 12:00:00,16,-78,main,O_____________,16.5,-78.9,TD,30,1006, , , , ,\x20
A,2021,NA,IDA,2021-08-26 15:00:00,17,-79,main,P_____________,16.9,-79.2,TD,32,1006, , , , ,\x20
A,2021,NA,IDA,2021-08-26 18:00:00,17,-79,main,I_____________,17.4,-79.5,XX,35,1005, , , , ,\x20
B,2021,NA,NOT_NAMED,2021-08-26 12:00:00,30,-50,spur-merge,O_____________,30.0,-50.0,TD,30, , , , , ,\x20
C,2022,SP,NOT_NAMED,2021-12-31 18:00:00,-25,181,PROVISIONAL,O______O_______,-25.0,181.1,TS,50, ,-25.2,181.0,30,45,990
C,2022,SP,NOT_NAMED,2022-01-01 00:00:00,-26,182,PROVISIONAL,_______O_______, , , , , ,-26.2,182.0,51,40,992
C,2022,SP,NOT_NAMED,2022-01-01 03:00:00,-26,182,PROVISIONAL,_______P_______, , , , , ,-26.4,182.5,51,40,992
"""


def ships_record(storm="AL092021", stamp="210827 00", position="18.3   80.2", fields=23, **now):
    """A record whose other hours hold -1111, in fields that touch."""
    head = f" {storm[:4]} {stamp}   40   {position} 1004 {storm}".ljust(5 * fields) + " HEAD"
    lines = [head, "".join(f"{6 * step - 12:5}" for step in range(fields)) + " TIME"]
    for tag, value in now.items():
        lines.append(f"-1111-1111{value:>5}" + "-1111" * (fields - 3) + f" {tag:4}" + "    1" * (tag == "RSST"))
    return "\n".join([*lines, " " * 5 * fields + " LAST\n"])


SHIPS = ships_record(VMAX=40, MSLP=9999, RSST=301, DTL=-120, SHRD=125, T200=-532, REFC="", HIST=3, IR00=5, LON=802)
