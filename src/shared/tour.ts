/** The provider of the scripted tour. It is never saved, listed or remembered as the default. */
export const TOUR_PROVIDER_ID = 'tour'
