"""lit's shell test format, with a fresh working folder for each test and a reason for each skip."""

import re
from pathlib import Path

import lit.formats
import lit.Test

IMPLIED = re.compile(r"RUN:.*|DEFINE:.*")
ENVIRONMENT = re.compile(r"%(py315|py314t|tools)(?:_flags)?\b")


class SuiteFormat(lit.formats.ShTest):
    def __init__(self, absent, optional, skips_fail):
        fresh_folder = "rm -rf %t %t.* && mkdir %t.project && cd %t.project"
        super().__init__(execute_external=True, preamble_commands=[fresh_folder])
        self.absent, self.optional, self.skips_fail = absent, optional, skips_fail

    def execute(self, test, lit_config):
        commands = IMPLIED.findall(Path(test.getSourcePath()).read_text(errors="replace"))
        test.requires += sorted({name for line in commands if "%if" not in line for name in ENVIRONMENT.findall(line)})
        result = super().execute(test, lit_config)
        if result.code != lit.Test.UNSUPPORTED:
            return result
        missing = sorted(set(test.getMissingRequiredFeatures()))
        reasons = [f"needs {name}: {self.absent.get(name, 'unknown feature')}" for name in missing]
        result.output = "\n".join(reasons) or "does not apply to this build"
        if self.skips_fail and not self.optional.issuperset(missing):
            return lit.Test.Result(lit.Test.FAIL, f"No test may be skipped in CI.\n{result.output}")
        return result
