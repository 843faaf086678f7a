#!/bin/sh
# Puts the photographs, fonts and words that the digits pack learns from in the
# cache. They are unpacked from Debian 12's packages, which are not installed.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

dir=$cache/corpus
[ -d "$dir" ] && exit 0

pictures="gcompris-qt-data lomiri-wallpapers-16.04 lomiri-wallpapers-20.04 mate-backgrounds opencv-doc
	palapeli-data plasma-workspace-wallpapers tuxpaint-stamps-default"
print="adf-gillius adf-universalis averia-sans-gwf b612 bebas-neue beteckna cabin cantarell cmu comfortaa
	crosextra-caladea crosextra-carlito dejavu-core dejavu-extra firacode freefont-ttf gnutypewriter hack
	inconsolata inter jetbrains-mono karla lato league-spartan liberation2 oldstandard open-sans opendin oxygen
	paratype play quicksand roboto-slab roboto-unhinted sil-andika tuffy urw-base35"
hand="breip bwht comic-neue dancingscript dkg-handwriting humor-sans kaushanscript kiloji klee kristi leckerli-one
	rufscript sjfonts staypuft tlwg-purisa-ttf tomsontalks yozvox-yozfont-standard-kana yusei-magic"
# OpenCV's samples with no digit in them, one of each scene.
samples="alphamat/input_images/plant.jpg hfs/data/000.jpg reg/home.png text/scenetext0[12356].jpg
	text/scenetext_segmented_word0?.jpg data/aero[13].jpg data/aloeL.jpg data/apple.jpg data/baboon.jpg
	data/basketball1.png data/blox.jpg data/building.jpg data/butterfly.jpg data/chicky_512.png
	data/ela_original.jpg data/fruits.jpg data/graf1.png data/home.jpg data/imageTextN.png data/left.jpg
	data/left01.jpg data/leuvenA.jpg data/messi5.jpg data/orange.jpg data/pca_test1.jpg data/rubberwhale1.png
	data/smarties.png data/squirrel_cls.jpg data/starry_night.jpg data/stuff.jpg"
# Checksums of GCompris's photographs that do show digits.
numbered="536f3a4e18f0 5c43683f2fc8 98fe7d81dc12 9bee0d3330c3 c5ab1633cc4e"

have apt-get || fail "the training pictures come from Debian's packages, and there is no apt-get here"
say "installing photographs, fonts and words in $dir (a download of 600 MB)"
make_scratch
cd "$scratch"
# shellcheck disable=SC2046,SC2086 # lists of names
apt-get download -qq wamerican $pictures $(printf 'fonts-%s ' $print $hand) >&2 ||
	fail "apt-get could not fetch the packages: run apt-get update on Debian 12, and try again"
for deb in *.deb; do dpkg-deb -x "$deb" "${deb%%_*}"; done
mkdir -p corpus/photos corpus/things

# keep FOLDER names each file on stdin by its checksum, which decides whether it
# is for training, tuning or testing.
keep() {
	while read -r file; do cp "$file" "corpus/$1/$(sha256sum <"$file" | cut -c1-12).${file##*.}"; done
}

# A Qt resource file stores its WebP pictures whole, each with its length.
for name in categorization details erase explore_farm_animals explore_monuments explore_world_animals explore_world_music; do
	bundle=$(find gcompris-qt-data -name "$name.rcc")
	LC_ALL=C grep -abo WEBPVP8 "$bundle" | while IFS=: read -r at _; do
		length=$(od -An -tu4 -j $((at - 4)) -N4 "$bundle")
		tail -c +$((at - 7)) "$bundle" | head -c $((length + 8)) >"$name-$at.webp"
	done
done
find . -maxdepth 1 -name '*.webp' -size +12000c | keep photos
for sum in $numbered; do rm -f "corpus/photos/$sum.webp"; done
find lomiri-* mate-backgrounds/usr/share/backgrounds/mate/nature palapeli-data -type f -name '*.jpg' -size +25k | keep photos
find plasma-* -type f -path '*/images/*.jpg' | LC_ALL=C sort | awk -F/ '!seen[$5]++' | keep photos
for sample in $samples; do find opencv-doc -path "*/examples/$sample"; done | keep photos
for kind in animals clothes food hobbies household people plants vehicles; do
	find "tuxpaint-stamps-default/usr/share/tuxpaint/stamps/$kind" -type f -name '*.png'
done | grep -v -i -E 'clock|watch|phone|calc|dice|race|mirror' | keep things

fonts() {
	kind=$1
	shift
	for family; do
		mkdir -p "corpus/$kind/$family"
		find "fonts-$family" -type f -iname '*.[ot]tf' ! -name 'D050000L*' ! -name 'StandardSymbols*' ! -name '*Math*' \
			-exec cp {} "corpus/$kind/$family/" \;
	done
}
# shellcheck disable=SC2086
fonts print $print && fonts hand $hand
grep -E '^[A-Za-z]{2,}$' wamerican/usr/share/dict/american-english >corpus/words.txt
mv corpus "$dir"
