<script setup lang="ts">
import { ElAlert, ElButton } from 'element-plus'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import { may } from '../../auth/session'
import WhenLoaded from '../../components/WhenLoaded.vue'
import PageSection from '../../consoles/PageSection.vue'
import { t } from '../wording'

const sandbox = useLoaded(() => api.get('/admin/sandbox'))
const { busy, run: test } = useAction(async () => (sandbox.value = await api.post('/admin/sandbox/test')))
</script>

<template>
  <PageSection :title="t('sandbox')">
    <template #actions>
      <ElButton v-if="may('tool:write')" :loading="busy" @click="test">{{ t('checkNow') }}</ElButton>
    </template>
    <WhenLoaded v-slot="{ value }" :loaded="sandbox">
      <ElAlert
        :type="value.available ? 'success' : 'warning'"
        :title="t(value.available ? 'sandboxWorks' : 'sandboxFails')"
        :description="value.fault ?? value.libraries"
        :closable="false"
        show-icon
      />
    </WhenLoaded>
  </PageSection>
</template>
