"""Fetch the renderer's Chromium and fonts from npm, and keep the files that it needs in the folder that is given.

Each package must have the SHA-256 that stands here.
"""

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

# This build of Chromium fits in a layer and runs on Lambda's system. It exists only for x86-64.
CHROMIUM = "@sparticuz/chromium@158.0.1", "7501f4d7659320a25c86568246c2ca87f5517860fb4af0e165d67c2e940fb84e"

# Chromium brings only Open Sans. These are Google's Noto fonts, under the SIL Open Font License. Only the regular
# weight is kept, from which Chromium makes a bold one. The Chinese font has the traditional characters too.
FONTS = {
    "noto-sans-sc@0.4.3": "0d69d0f4971d2ff574e3d93cbc218dc950bf3f3f8f8e2c008d97687ed53aee59",
    "noto-sans-jp@0.4.3": "563ee80509692e2b2f42ceae6a0b82afecb90daa1b3d025bcebdf3d9120f43a3",
    "noto-sans-kr@0.4.3": "7614af529705ea48e8b76cb3b056b92db66b7625ef3fc97ce76366063df94d3f",
    "noto-sans-arabic@0.4.3": "29e966f9d48a4ce7dd3c2c4c016f29cd888089538217303fb2c87de9e7f048ed",
    "noto-sans-hebrew@0.4.1": "f82f8e852e3355521c511f2762a0130216d208d108bf4739aa977eb6a6d3012c",
    "noto-sans-thai@0.4.2": "44282ae7c24587e7e50f083e5db3aafa8011ac2eac1159ef62be4fc516a66165",
    "noto-sans-devanagari@0.4.2": "3686f5de394c1c9674366137d813eaf01320d9939982678fa82f80b422fe0d55",
    "noto-color-emoji@0.4.6": "8199c361ebffca17e503b7afa3994833efc1db06d63839e0b01e41e2fbd62eeb",
}


def unpack(package: str, sha256: str, endings: tuple[str, ...], folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        command = ["npm", "pack", "--silent", "--prefer-offline", "--ignore-scripts", package]
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        [archive] = Path(scratch).iterdir()
        if (found := hashlib.sha256(archive.read_bytes()).hexdigest()) != sha256:
            sys.exit(f"{package} has the SHA-256 {found}, and {Path(__file__).name} expects {sha256}.")
        with tarfile.open(archive) as files:
            for member in files:
                if member.name.endswith(endings):
                    files.extract(member.replace(name=Path(member.name).name), folder, filter="data")


target = Path(sys.argv[1])
unpack(*CHROMIUM, (".br", "/LICENSE"), target)
for font, digest in FONTS.items():
    family = target / "fonts" / font.partition("@")[0]
    unpack(f"@expo-google-fonts/{font}", digest, ("_400Regular.ttf", "/LICENSE_FONT"), family)
