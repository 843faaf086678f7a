#ifdef __cplusplus
extern "C" {
#endif

#define SACCADE_REMIX_BITS 14
#define SACCADE_REMIX_UNIT (1 << SACCADE_REMIX_BITS) // a weight of 1

// Changes a row of each chroma, and the rows of luma that they cover, of which below may be null.
// weights are those of Cb and Cr in luma, then in Cb, then in Cr.
void saccade_remix(unsigned char *above, unsigned char *below, unsigned char *cb, unsigned char *cr, int width, const short *weights);

#ifdef __cplusplus
}
#endif
