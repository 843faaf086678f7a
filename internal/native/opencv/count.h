#ifdef __cplusplus
extern "C" {
#endif

long saccade_count_mats(void);

#ifdef __cplusplus
}
#endif
