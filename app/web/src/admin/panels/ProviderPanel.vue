<script setup lang="ts">
import { api, BASE } from '../../api/client'
import { useLoaded } from '../../api/loading'
import CopyButton from '../../components/CopyButton.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import PageSection from '../../consoles/PageSection.vue'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'

const { item } = defineProps<{ item: Item }>()
const callback = useLoaded(async () => {
  const origin = (await api.get('/admin/security')).public_url ?? location.origin
  return `${origin.replace(/\/$/, '')}${BASE}/auth/providers/${item.id}/callback`
})
</script>

<template>
  <PageSection :title="t('callback')" :hint="t('callbackHint')">
    <WhenLoaded v-slot="{ value }" :loaded="callback">
      <p class="row"><code class="verbatim">{{ value }}</code> <CopyButton :text="value" /></p>
    </WhenLoaded>
  </PageSection>
</template>
