import { lazy } from "../lazy.ts";

const ALIASES = {
  "Add-Content": "ac",
  "Clear-Content": "clc",
  "Copy-Item": "copy cp cpi",
  "Export-Csv": "epcsv",
  "ForEach-Object": "% foreach",
  "Format-List": "fl",
  "Format-Table": "ft",
  "Get-ChildItem": "dir gci ls",
  "Get-Command": "gcm",
  "Get-Content": "cat gc type",
  "Get-Item": "gi",
  "Get-Location": "gl pwd",
  "Invoke-Command": "icm",
  "Invoke-Expression": "iex",
  "Invoke-RestMethod": "irm",
  "Invoke-WebRequest": "iwr",
  "Measure-Object": "measure",
  "Move-Item": "mi move mv",
  "New-Item": "ni",
  "Pop-Location": "popd",
  "Push-Location": "pushd",
  "Remove-Item": "del erase rd ri rm rmdir",
  "Rename-Item": "ren rni",
  "Resolve-Path": "rvpa",
  "Select-Object": "select",
  "Select-String": "sls",
  "Set-Content": "sc",
  "Set-Location": "cd chdir sl",
  "Sort-Object": "sort",
  "Start-Process": "saps start",
  "Stop-Process": "kill spps",
  "Tee-Object": "tee",
  "Where-Object": "? where",
  "Write-Output": "echo write",
};

const cmdlets = lazy(
  () =>
    new Map(
      Object.entries(ALIASES).flatMap(([name, aliases]) =>
        aliases.split(" ").map((alias) => [alias, name.toLowerCase()] as const),
      ),
    ),
);

/** A command's name in lower case, or that of the cmdlet for which it stands. */
export const cmdletOf = (name: string): string => cmdlets().get(name.toLowerCase()) ?? name.toLowerCase();

/** Programs have hyphens too, as `docker-compose` does, so the verb decides. */
export const isCmdlet = (name: string): boolean =>
  /^(?:add|clear|convert(?:to|from)|copy|disable|enable|expand|export|foreach|format|get|import|install|invoke|join|measure|move|new|out|pop|publish|push|remove|rename|resolve|restart|select|set|sort|split|start|stop|tee|test|uninstall|update|where|write)-[a-z]+$/i.test(
    name,
  );
