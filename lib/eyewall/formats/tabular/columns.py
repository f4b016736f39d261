"""Finding columns by their common English and Chinese names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from eyewall.errors import InputError
from eyewall.settings.base import unknown

# Each role's names in lower case without punctuation, the surest first.
ROLE_NAMES = {
    role: names.split()
    for role, names in {
        "storm_id": "stormid sid trackid tid atcfid atcf tcid cycloneid typhoonid hurricaneid tfid stormnumber stormno"
        " internationalid 台风编号 国际编号 气旋编号 storm id 编号 key serial number 台风起始时间",
        "name": "name stormname cyclonename typhoonname tcname enname nameen 英文名 英文名称 台风名称 名称 台风名 名字"
        " 中文名 中文名称 cnname typhoon cyclone hurricane 台风",
        "basin": "basin 海域 洋区",
        "season": "season 台风季",
        "time": "isotime datetime timestamp tmstamp time validtime obstime observationtime fixtime issuetime inittime"
        " synoptictime dtg yyyymmddhh yyyymmddhhmm ymdh localtime utc 当前台风时间 时间 日期时间 观测时间 监测时间"
        " 北京时间 北京时 世界时 时刻 时次",
        "date": "date dates yyyymmdd 日期",
        "year": "year yr yyyy 年 年份",
        "month": "month mon mo 月 月份",
        "day": "day dd dy 日",
        "hour": "hour hours hr hh hhmm 时 小时",
        "minute": "minute minutes 分 分钟",
        "lat": "lat latitude clat centerlat centrelat tclat stormlat usalat 纬度 中心纬度 北纬",
        "lon": "lon longitude lng long clon centerlon centrelon tclon stormlon usalon 经度 中心经度 东经",
        "wind": "wind vmax maxwind maximumwind windmax maxwindspeed maximumwindspeed maxsustainedwind sustainedwind"
        " maximumsustainedwind maxsustainedwindspeed maximumsustainedwindspeed windspeed winds wnd msw mws wspd"
        " usawind wmowind 最大风速 近中心最大风速 中心最大风速 中心风速 风速 speed",
        "pressure": "pressure pres mslp slp pmin minpressure minimumpressure centralpressure mincentralpressure"
        " minimumcentralpressure minpres minslp press prs usapres wmopres 中心气压 最低气压 中心最低气压 气压",
        "status": "status usastatus stormtype stage grade strong nature type category 强度 台风强度 强度等级 强度标记"
        " 等级 i",
        "model": "model modelname aid tech technique method 模式 模型 预报方法",
        "lead": "lead leadtime leadhours leadhour leadh leadtimehours leadtimeh tau fhr fhour forecasthour"
        " forecasthours fcsthr 时效 预报时效",
        "issue_time": "issuetime issued issuedate inittime initialtime init initdate basetime referencetime cycle"
        " 起报时间",
        "valid_time": "validtime valid validdate",
    }.items()
}
_QUALIFIER = re.compile(
    r"\s*[(\[](.*)[)\]]$"
    r"|[\s_,./-]+(kts?|kn|knots?|m[/_ ]?s(?:-1)?|mps|km[/_ ]?h|kph|mph|[hk]?pa|mb|mbar|millibars?|utc[-+\d:]*|gmt|z"
    r"|bjt|jst|local|°?[nsew]|deg(?:rees?)?(?:[_ ]?(?:[nsew]|north|south|east|west))?|°|dd)$"
)


@cache
def split_name(name: str) -> tuple[str, str]:
    """A column's name without case or punctuation, and the unit or zone at its end: `Wind (kt)` is `wind`, `kt`."""
    name = unicodedata.normalize("NFKC", name[:200]).casefold().strip()
    name = re.sub(r"(?<=\D)\.\d+$", "", name)  # the count that marks a repeated name
    found = _QUALIFIER.search(name)
    stem, qualifier = (name[: found.start()], found[1] or found[2] or "") if found else (name, "")
    return re.sub(r"[\W_]", "", stem), qualifier.strip()


def has_role(name: str, role: str) -> bool:
    return split_name(name)[0] in ROLE_NAMES[role]


def named_column(wanted: str, names: Sequence[str], path: Path | None = None) -> str:
    """The column that a user names, in any letter case."""
    for simplify in (str, lambda name: name.casefold().strip(), split_name, lambda name: split_name(name)[0]):
        matches = [name for name in names if simplify(name) == simplify(wanted)]
        if len(matches) == 1:
            return matches[0]
    raise InputError(unknown("column", wanted, names), path)


def find_columns(
    names: Sequence[str], roles: Iterable[str], given: Mapping[str, str] | None = None, path: Path | None = None
) -> dict[str, str]:
    """The column of each role that has one: the one `given` by the user, or else the one with the surest name."""
    found = {role: named_column(name, names, path) for role, name in (given or {}).items()}
    free = [name for name in names if name not in found.values()]
    for role in roles:
        if role not in found and (matches := [name for name in free if has_role(name, role)]):
            found[role] = min(matches, key=lambda name: ROLE_NAMES[role].index(split_name(name)[0]))
    return found
