<script setup lang="ts">
import { api, BASE } from '../../api/client'
import { useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import CopyButton from '../../components/CopyButton.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import PageSection from '../../consoles/PageSection.vue'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'
import TestButton from './TestButton.vue'

const { item } = defineProps<{ item: Item }>()
const callback = useLoaded(async () => {
  const origin = (await api.get('/admin/security')).public_url ?? location.origin
  return `${origin.replace(/\/$/, '')}${BASE}/auth/providers/${item.id}/callback`
})
const test = () => api.post(`/admin/oidc-providers/${item.id}/test`).then(() => t('providerAnswers'))
</script>

<template>
  <PageSection :title="t('callback')" :hint="t('callbackHint')">
    <WhenLoaded v-slot="{ value }" :loaded="callback">
      <p class="row"><code class="verbatim">{{ value }}</code> <CopyButton :text="value" /></p>
    </WhenLoaded>
    <TestButton v-if="item.issuer && may('security:write')" :label="t('testSaved')" :test />
  </PageSection>
</template>
