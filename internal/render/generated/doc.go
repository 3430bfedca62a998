// Package generated makes a chart render the same each time, even one that makes
// random passwords and certificates.
//
// The package has these words of its own:
//
//   - A draw is one call of a random, time or key function, such as randAlphaNum or genCA.
//   - A stand-in is a fixed value that such a call returns in a render that is only compared.
//     Its alternate is a second one, which differs from it.
//   - A span is where a draw's value lies in a field. A draw with no span, such as one that
//     is only hashed, is unlocated: its value cannot be read back.
//   - A replay is a render in which the calls return the real values, kept or new.
//   - A throwaway is what a call returns in a replay if its real value cannot be had or
//     is not needed. It must reach no file.
//   - A trigger is a checksum or a random pod annotation.
//
// Take a chart with one password, in a Secret's config file and in a checksum:
//
//	config: "password = {{ $password }}"
//	checksum/config: {{ sha256sum $password }}
//
// An analysis (analysis.go) goes through these steps:
//
//  1. It renders twice, with different stand-ins for every draw. Both fields differ, so both
//     are generated. The stand-in shows in config, at offset 11: that is a span (draws.go, locate.go).
//  2. It finds the same fields in the last render's record and objects (earlier.go, match.go, moved.go).
//     The span recorded for config gives the draw its ID, and the stored text its value (bind.go). Without
//     a record, or from a local-config Secret, the value is read by the text around it (read.go, align.go).
//  3. It renders with a stand-in that depends on the draw's ID alone. The record has a digest of each field as
//     that render gave it last time, which shows whether anything but the draw has changed (decide.go).
//  4. It renews the draws of a Secret whose file is gone, and a certificate with other arguments (renew.go,
//     unlocated.go). One more render with other stand-ins for those shows which fields are made from them (probe.go).
//  5. A field in which nothing has changed keeps its stored text, which it need not be able to decrypt. Only
//     if some field needs a new text does a render with the real values follow (replay.go). It fails where
//     that would take a value that cannot be read.
//  6. It describes every draw and field for the next record (describe.go).
//
// Each of these renders executes the templates in rounds, until their lookups find the objects that they render
// (render.go, lookup.go). When nothing has changed, step 3 alone proves it, in one round (unchanged.go).
package generated
